/* The classic Matrix_* routines, on dense row-major host arrays, with or without a GPU.
 *
 * A complex array is any struct of two floats, such as float2 or cuComplex. An output may be one of the
 * inputs. On an error the outputs stay untouched, one line goes to standard error, and rowcol_last_error()
 * holds it.
 */
#ifndef ROWCOL_CLASSIC_H
#define ROWCOL_CLASSIC_H

#include "rowcol/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* flag 0: one result a row; any other: one a column. `index` is the flat position, r * col + c. NaN is
 * skipped; where there is nothing else, the index is -1 and the value NaN. */
ROWCOL_API void Matrix_Max(float* in, int row, int col, int* index, float* value, int flag);

/* flag 0: one sum a row; 1: one a column; any other: one for all. */
ROWCOL_API void Matrix_Sum(float* in, int row, int col, float* value, int flag);
ROWCOL_API void Matrix_SumCom(void* in, int row, int col, void* value, int flag);

/* ROWCOL_KAHAN=1 makes the products compensated. */
ROWCOL_API void Matrix_Multi(const float* a, int row_a, int col_a, const float* b, int row_b, int col_b,
                             float* c);
ROWCOL_API void Matrix_MultiCom(const void* a, int row_a, int col_a, const void* b, int row_b, int col_b,
                                void* c);

ROWCOL_API void Matrix_Transpose(const float* in, int row, int col, float* out);
/* It does not conjugate. */
ROWCOL_API void Matrix_TransposeCom(const void* in, int row, int col, void* out);

/* "" after a success. */
ROWCOL_API const char* rowcol_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
