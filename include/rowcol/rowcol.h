/* rowcol for C99. Each operation matches the C++ one of the same name, whose header has the details.
 *
 * - A call returns ROWCOL_OK or the kind of its error, and rowcol_last_error() has the message.
 * - `options` may be null. Start from the type's _INIT macro, which also records the struct's size.
 * - `result` is written only on success, and what it held is not freed. Release it with rowcol_free. With
 *   `out` it may be null.
 * - `device` is "auto", "cpu", "gpu", "gpu:N", or null for the default.
 * - The calls in c/files.h and c/scene.h are in librowcol_io; the others are in librowcol.
 */
#ifndef ROWCOL_H
#define ROWCOL_H

#include "rowcol/c/core.h"
#include "rowcol/c/decompositions.h"
#include "rowcol/c/detection.h"
#include "rowcol/c/files.h"
#include "rowcol/c/linalg.h"
#include "rowcol/c/matrix.h"
#include "rowcol/c/reduce.h"
#include "rowcol/c/runtime.h"
#include "rowcol/c/scene.h"
#include "rowcol/c/sparse.h"
#include "rowcol/c/spectral.h"
#include "rowcol/c/window.h"

#endif
