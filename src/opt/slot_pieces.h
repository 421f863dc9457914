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

typedef struct SlotPieces {
    uint32_t *first_spot; /* by slot; zero if it stays in memory */
    uint32_t *piece_at;   /* by spot: the piece that starts there */
    ARRAY(SlotPiece) pieces;
} SlotPieces;

/* Returns whether any slot qualifies. */
bool find_slot_pieces(const Work *work, SlotPieces *result);

/* A stretch of a promoted slot that an instruction reads or writes. */
typedef struct Stretch {
    uint32_t spot; /* zero if the memory is no promoted slot's */
    uint32_t size;
} Stretch;

/* What operand `index` of a memory operation addresses. */
Stretch addressed_stretch(const Body *body, const SlotPieces *pieces,
                          const Instruction *instruction, unsigned index);

#endif
