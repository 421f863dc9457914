/* Finds the name that a mistyped one was meant to be. */
#ifndef SUPPORT_SPELLING_H
#define SUPPORT_SPELLING_H

#include "support/arena.h"

/* Starts as {.typed = ...}. `best` stays empty unless a name is near enough to be worth showing. */
typedef struct Guess {
    String typed;
    String best;
    uint32_t distance; /* the letters to add, drop, change or swap */
} Guess;

/* Of names that are equally near, the first is kept. */
void guess_consider(Guess *guess, String name);

/* An option without its dashes, and without its `=` and value. */
String option_name(const char *option);

/* "; did you mean '-best=value'?", with the dashes and the value of `option`; or "". */
const char *guess_hint(Arena *arena, const Guess *guess, const char *option);

#endif
