/* Decides which stack slots can live in registers, and cuts those into pieces.
 *
 * A slot qualifies if its address is only used to read and write it at constant offsets. It is cut
 * wherever an access starts or ends, so that every write covers whole pieces. */
#ifndef OPT_SLOT_PIECES_H
#define OPT_SLOT_PIECES_H

#include "opt/passes.h"

/* The slots that qualify are laid end to end, and a byte's place in that row is its "spot". */
typedef struct SlotPiece {
    uint32_t spot;
    uint32_t type;
} SlotPiece;

/* A stretch of a promoted slot. */
typedef struct Stretch {
    uint32_t spot; /* zero if the memory is no promoted slot's */
    uint32_t size;
} Stretch;

/* A live instruction that accesses a promoted slot. */
typedef struct SlotAccess {
    Value value;
    Stretch read;
    Stretch written;
} SlotAccess;

typedef struct SlotPieces {
    uint32_t *first_spot; /* by slot; zero if it stays in memory */
    uint32_t *piece_at;   /* by spot: the piece that starts there */
    ARRAY(SlotPiece) pieces;
    ARRAY(SlotAccess) accesses;
    uint32_t *access_of; /* by Value: an index into them, or zero */
} SlotPieces;

/* Returns whether any slot qualifies. */
bool find_slot_pieces(const Work *work, SlotPieces *result);

#endif
