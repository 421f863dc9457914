/* An address as `base + sum of index x scale + constant`. */
#ifndef OPT_ADDRESS_FORM_H
#define OPT_ADDRESS_FORM_H

#include "ir/copy.h"

enum { TERM_LIMIT = 6 };

typedef struct Term {
    Value index;
    bool is_signed; /* how an index that is narrower than the address extends */
    int64_t scale;
} Term;

typedef struct AddressForm {
    Value base;
    Type type;
    int64_t constant;
    uint32_t term_count;
    Term terms[TERM_LIMIT]; /* by index, each index at most once for each kind of extension */
} AddressForm;

/* The form of the address of an access, with an offset added. A sum is taken
 * apart through an extension only if it promises not to wrap, which holds wherever the access runs.
 * Returns false if there are too many terms. */
bool find_address_form(const Body *body, Value address, int32_t offset, AddressForm *form);

/* The same, but only the last index is taken off the base, and a narrow sum of variables in it
 * stays one term. So no more is extended than before. */
bool find_coarse_address_form(const Body *body, Value address, int32_t offset, AddressForm *form);

/* Whether two addresses differ by their constants alone. */
bool same_variable_part(const AddressForm *left, const AddressForm *right);
uint64_t hash_variable_part(const AddressForm *form);

/* `index`, a new value, extended and scaled as the term says. */
Value build_term(Builder *builder, Type type, Term term, Value index);

#endif
