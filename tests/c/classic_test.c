/* A program from before rowcol: it declares the routines itself and includes no header of ours. */

#include <math.h>
#include <string.h>

#include "expect.h"

typedef struct {
  float x, y;
} float2;

void Matrix_Max(float* in, int row, int col, int* index, float* value, int flag);
void Matrix_Sum(float* in, int row, int col, float* value, int flag);
void Matrix_SumCom(float2* in, int row, int col, float2* value, int flag);
void Matrix_Multi(const float* a, int row_a, int col_a, const float* b, int row_b, int col_b, float* c);
void Matrix_MultiCom(const float2* a, int row_a, int col_a, const float2* b, int row_b, int col_b, float2* c);
void Matrix_Transpose(const float* in, int row, int col, float* out);
void Matrix_TransposeCom(const float2* in, int row, int col, float2* out);
const char* rowcol_last_error(void);

static void test_max(void) {
  float in[] = {1, -9, 7, 7, -3, 7};
  float holes[] = {NAN, -INFINITY, 2, NAN, NAN, NAN, NAN, -INFINITY, 5};
  float value[3] = {0};
  int index[3] = {0};
  Matrix_Max(in, 2, 3, index, value, 0);
  EXPECT(index[0] == 2 && index[1] == 3 && value[0] == 7 && value[1] == 7);
  Matrix_Max(in, 2, 3, index, in, 5);
  EXPECT(index[0] == 3 && index[1] == 4 && index[2] == 2 && in[0] == 7 && in[1] == -3 && in[2] == 7);
  Matrix_Max(holes, 3, 3, index, value, 0);
  EXPECT(index[0] == 2 && index[1] == -1 && index[2] == 8 && value[0] == 2 && isnan(value[1]) &&
         value[2] == 5);
  Matrix_Max(holes, 3, 3, index, value, 1);
  EXPECT(index[0] == -1 && index[1] == 1 && index[2] == 8 && isnan(value[0]) && value[1] == -INFINITY);
  Matrix_Max(in, 2, 0, index, value, 0);
  EXPECT(index[1] == -1 && isnan(value[1]));
}

static void test_sums(void) {
  float in[] = {1, 2, 3, 4, 5, 6};
  float2 pairs[] = {{1, 2}, {3, 4}};
  float value[3] = {0, 0, -1};
  Matrix_Sum(in, 2, 3, value, 0);
  EXPECT(value[0] == 6 && value[1] == 15 && value[2] == -1);
  Matrix_Sum(in, 2, 3, value, 1);
  EXPECT(value[0] == 5 && value[1] == 7 && value[2] == 9);
  Matrix_Sum(in, 2, 3, in, -4);
  EXPECT(in[0] == 21 && in[1] == 2);
  Matrix_SumCom(pairs, 2, 1, pairs, 1);
  EXPECT(pairs[0].x == 4 && pairs[0].y == 6);
}

static void test_products(void) {
  float a[] = {1, 2, 3, 4};
  /* A struct of two floats is only aligned to four bytes. */
  struct {
    double aligner;
    float shift;
    float2 unit;
  } record = {0, 0, {0, 1}};
  Matrix_Multi(a, 2, 2, a, 2, 2, a);
  EXPECT(a[0] == 7 && a[1] == 10 && a[2] == 15 && a[3] == 22);
  Matrix_MultiCom(&record.unit, 1, 1, &record.unit, 1, 1, &record.unit);
  EXPECT(record.unit.x == -1 && record.unit.y == 0);
}

static void test_transposes(void) {
  float a[] = {1, 2, 3, 4, 5, 6};
  float2 pairs[] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  Matrix_Transpose(a, 2, 3, a);
  EXPECT(a[1] == 4 && a[2] == 2 && a[4] == 3);
  Matrix_TransposeCom(pairs, 2, 2, pairs);
  EXPECT(pairs[1].x == 5 && pairs[1].y == 6);
}

static void test_errors(void) {
  float a[] = {1, 2, 3, 4, 5, 6};
  float c[6] = {42};
  int index[1] = {42};
  Matrix_Multi(a, 2, 3, a, 2, 3, c);
  EXPECT(c[0] == 42 && strstr(rowcol_last_error(), "inner sizes differ: 2x3 times 2x3") != NULL);
  Matrix_Max(a, 1, -3, index, c, 0);
  EXPECT(c[0] == 42 && index[0] == 42 && strstr(rowcol_last_error(), "Matrix_Max: the shape 1x-3") != NULL);
  Matrix_Max(a, 1, 3, NULL, c, 0);
  EXPECT(c[0] == 42 && strcmp(rowcol_last_error(), "Matrix_Max: index is null") == 0);
  Matrix_Transpose(a, 2, 3, c);
  EXPECT(c[0] == 1 && rowcol_last_error()[0] == '\0');
}

int main(void) {
  test_max();
  test_sums();
  test_products();
  test_transposes();
  test_errors();
  return summary();
}
