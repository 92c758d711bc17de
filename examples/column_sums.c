/* cc column_sums.c $(pkg-config --cflags --libs rowcol) */

#include <rowcol/rowcol.h>

int main(void) {
  const float values[] = {1, 2, 3, 4, 5, 6};
  const int64_t shape[] = {2, 3};
  rowcol_array a;
  rowcol_array sums;
  rowcol_sum_options options = ROWCOL_SUM_OPTIONS_INIT;
  options.axis = 0;

  if (rowcol_wrap(values, ROWCOL_FLOAT32, 2, shape, NULL, &a) != ROWCOL_OK ||
      rowcol_sum(&a, &options, &sums) != ROWCOL_OK) {
    fprintf(stderr, "%s\n", rowcol_last_error());
    return 1;
  }
  for (int64_t i = 0; i < sums.shape[0]; ++i) printf("%g\n", (double)((const float*)sums.data)[i]);
  rowcol_free(&sums);
  return 0;
}
