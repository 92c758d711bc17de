#ifndef ROWCOL_EXPORT_H
#define ROWCOL_EXPORT_H

/* The libraries hide every symbol that lacks this mark. */
#define ROWCOL_API __attribute__((visibility("default")))

#endif
