/* Devices and reports. The library owns these structs and may add fields at their ends. */
#ifndef ROWCOL_C_RUNTIME_H
#define ROWCOL_C_RUNTIME_H

#include "rowcol/c/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rowcol_device_info {
  const char* id;
  const char* description;
  const char* problem; /* "" if the device is usable. */
  const char* blas;
} rowcol_device_info;

/* Device `position`: the CPU, then each GPU; null after the last. It lasts until the thread asks for
 * that position again. */
ROWCOL_API rowcol_status rowcol_device(int position, const rowcol_device_info** result);
ROWCOL_API rowcol_status rowcol_thread_count(int* result);
ROWCOL_API int rowcol_gpu_available(void);
ROWCOL_API rowcol_place rowcol_locate(const void* pointer);
ROWCOL_API rowcol_status rowcol_synchronize(rowcol_place place, void* stream);
ROWCOL_API rowcol_status rowcol_set_gpu_memory_limit(int64_t bytes);
ROWCOL_API rowcol_status rowcol_release_gpu_memory(void);
ROWCOL_API void rowcol_count_gpu_startup(int enabled);
ROWCOL_API const char* rowcol_version(void);

typedef struct rowcol_profile rowcol_profile;

typedef struct rowcol_call_report {
  const char* operation;
  const char* device;
  const char* algorithm;
  double total_seconds;
  double kernel_seconds;
  double transfer_seconds;
  int64_t peak_gpu_bytes;
} rowcol_call_report;

/* Records this thread's calls until it is stopped or freed. */
ROWCOL_API rowcol_status rowcol_profile_start(rowcol_profile** result);
ROWCOL_API void rowcol_profile_stop(rowcol_profile* profile);
/* Null after the last. It lasts as long as the profile. */
ROWCOL_API const rowcol_call_report* rowcol_profile_call(rowcol_profile* profile, int64_t position);
ROWCOL_API void rowcol_profile_free(rowcol_profile* profile);

#ifdef __cplusplus
}
#endif

#endif
