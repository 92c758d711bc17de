/* A test harness in C99, since these programs must prove that no C++ is needed. */
#ifndef ROWCOL_TESTS_EXPECT_H
#define ROWCOL_TESTS_EXPECT_H

#include <stdio.h>

static int checks;
static int failures;

static void expect(int holds, const char* condition, int line) {
  ++checks;
  if (holds) return;
  ++failures;
  printf("line %d: failed: %s\n", line, condition);
}

#define EXPECT(condition) expect((condition), #condition, __LINE__)

static int summary(void) {
  printf("%d of %d checks passed\n", checks - failures, checks);
  return failures == 0 ? 0 : 1;
}

#endif
