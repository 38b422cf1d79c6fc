/* Finds what each call of <init> initializes, and which code of a constructor runs before
 * super(...). It needs no stack map frames, which old files and some retransformed ones lack.
 *
 * A state lists just the slots that hold an uninitialized object, and those are few. Where paths
 * meet, what they agree on stays, so states only shrink and the search ends. */
#include "agent/rewrite/method.h"

/* The other values are the index of a `new`. */
enum { THIS = UINT16_MAX + 1, OTHER };

/* The stack's slots follow the locals. */
struct held {
    uint32_t slot, value;
};

struct state {
    uint32_t top; /* the first free slot */
    uint32_t count;
    uint8_t phase;
    bool is_pending;
    struct held held[];
};

struct flow {
    struct method *method;
    struct state **states; /* for each instruction that starts a block, once it is reached */
    uint16_t *pending;
    uint32_t pending_count;
    struct state *now;
    bool handlers_are_stale; /* they have not seen the locals as they are now */
};

enum { MOST_HELD = 1024, MOST_HELD_BY_ONE_STEP = 2 };

static uint32_t value_in(const struct state *state, uint32_t slot) {
    for (uint32_t i = 0; i < state->count; i++)
        if (state->held[i].slot == slot)
            return state->held[i].value;
    return OTHER;
}

static void hold(struct state *state, uint32_t slot, uint32_t value) {
    if (value != OTHER)
        state->held[state->count++] = (struct held){slot, value};
}

static void clear_slots(struct state *state, uint32_t first, uint32_t end) {
    for (uint32_t i = state->count; i--;)
        if (state->held[i].slot >= first && state->held[i].slot < end)
            state->held[i] = state->held[--state->count];
}

static void clear_value(struct flow *flow, uint32_t value) {
    struct state *now = flow->now;
    for (uint32_t i = now->count; i--;)
        if (now->held[i].value == value) {
            flow->handlers_are_stale |= now->held[i].slot < flow->method->max_locals;
            now->held[i] = now->held[--now->count];
        }
}

static size_t state_size(uint32_t count) {
    return sizeof(struct state) + count * sizeof(struct held);
}

/* Takes the present state to a block. A handler gets only the locals, and an exception. */
static bool reach(struct flow *flow, size_t index, bool is_handler) {
    struct method *method = flow->method;
    const struct state *now = flow->now;
    struct state *state = flow->states[index];
    uint32_t top = is_handler ? method->max_locals + 1u : now->top;
    uint32_t kept_below = is_handler ? method->max_locals : top;
    bool changed = !state;
    if (!spend(method, (now->count + 1) * (uint64_t)(state ? state->count + 1 : 8)))
        return false;
    if (!state) {
        if (!(state = flow->states[index] = malloc(state_size(now->count))))
            return give_up(method, WHY_NO_MEMORY);
        memcpy(state, now, state_size(now->count));
        clear_slots(state, kept_below, UINT32_MAX);
        state->top = top;
        state->is_pending = false;
    } else {
        for (uint32_t i = state->count; i--;) {
            struct held held = state->held[i];
            if (held.slot >= kept_below || value_in(now, held.slot) != held.value) {
                state->held[i] = state->held[--state->count];
                changed = true;
            }
        }
    }
    changed |= (state->phase | now->phase) != state->phase;
    state->phase |= now->phase;
    if (changed && !state->is_pending) {
        state->is_pending = true;
        flow->pending[flow->pending_count++] = (uint16_t)index;
    }
    return state->top == top || give_up(method, WHY_MALFORMED);
}

static bool reach_handlers(struct flow *flow, uint32_t index) {
    struct method *method = flow->method;
    flow->handlers_are_stale = false;
    for (uint32_t i = 0; i < method->handler_count; i++) {
        const struct handler *handler = &method->handlers[i];
        if (index >= handler->first && index < handler->end && !reach(flow, handler->target, true))
            return false;
    }
    return spend(method, method->handler_count / 4);
}

/* An instruction without its `wide`, and with the slots that its operands add. */
struct effect {
    unsigned opcode, pops, pushes;
    uint32_t local;
    bool initializes;
};

static bool add_member_effect(struct method *method, const struct instruction *instruction,
                              struct effect *effect) {
    struct member member = member_of(method, instruction);
    if (!member.descriptor.size)
        return give_up(method, WHY_MALFORMED);
    if (!is_invoke(effect->opcode)) {
        bool gets = effect->opcode == OP_GETSTATIC || effect->opcode == OP_GETFIELD;
        *(gets ? &effect->pushes : &effect->pops) += type_slots(member.descriptor.bytes[0]);
        return true;
    }
    unsigned arguments;
    if (!descriptor_slots(member.descriptor, &arguments, &effect->pushes))
        return give_up(method, WHY_MALFORMED);
    effect->pops += arguments;
    effect->initializes = effect->opcode == OP_INVOKESPECIAL && text_is(member.name, "<init>");
    return spend(method, member.descriptor.size / 4);
}

static bool find_effect(struct method *method, const struct instruction *instruction,
                        struct effect *effect) {
    const uint8_t *at = method->code + instruction->old;
    bool is_wide = at[0] == OP_WIDE;
    unsigned opcode = at[is_wide];
    struct opcode_shape shape = OPCODE_SHAPES[opcode];
    *effect = (struct effect){opcode, shape.pops, shape.pushes};
    if (opcode >= OP_ALOAD_0 && opcode <= OP_ALOAD_3) {
        effect->opcode = OP_ALOAD;
        effect->local = opcode - OP_ALOAD_0;
    } else if (opcode >= OP_ISTORE_0 && opcode <= OP_ASTORE_3) {
        effect->opcode = OP_ISTORE + (opcode - OP_ISTORE_0) / 4;
        effect->local = (opcode - OP_ISTORE_0) % 4;
    } else if (opcode == OP_ALOAD || (opcode >= OP_ISTORE && opcode <= OP_ASTORE)) {
        effect->local = is_wide ? load_u16(at + 2) : at[1];
    } else if (opcode == OP_MULTIANEWARRAY) {
        effect->pops = at[3];
    } else if (opcode >= OP_GETSTATIC && opcode <= OP_INVOKEDYNAMIC) {
        return add_member_effect(method, instruction, effect);
    }
    return true;
}

/* Every dup copies the top slots to below all that it pops. */
static void duplicate(struct state *now, const struct effect *effect) {
    uint32_t copied = effect->pushes - effect->pops, base = now->top - effect->pops;
    for (uint32_t i = now->count; i--;) {
        struct held *held = &now->held[i];
        if (held->slot >= base && (held->slot += copied) >= now->top)
            hold(now, held->slot - effect->pops, held->value);
    }
}

static void swap(struct state *now) {
    for (uint32_t i = 0; i < now->count; i++)
        if (now->held[i].slot >= now->top - 2)
            now->held[i].slot = 2 * now->top - 3 - now->held[i].slot;
}

static bool store(struct flow *flow, const struct effect *effect, uint32_t value) {
    struct state *now = flow->now;
    uint32_t count = now->count, end = effect->local + effect->pops;
    clear_slots(now, effect->local, end);
    flow->handlers_are_stale |= now->count != count;
    hold(now, effect->local, value);
    return end <= flow->method->max_locals || give_up(flow->method, WHY_MALFORMED);
}

/* The receiver was in slot `base`. */
static bool initialize(struct flow *flow, struct instruction *instruction, uint32_t base,
                       uint32_t value) {
    bool is_on_top = base > flow->method->max_locals && value_in(flow->now, base - 1) == value;
    instruction->receiver = value == THIS ? RECEIVER_THIS
                            : is_on_top   ? RECEIVER_LEFT_ON_TOP
                                          : RECEIVER_ELSEWHERE;
    if (value == THIS) {
        flow->now->phase = AFTER_SUPER;
        flow->handlers_are_stale = true;
    }
    clear_value(flow, value);
    return value != OTHER || give_up(flow->method, WHY_MALFORMED);
}

static bool move_values(struct flow *flow, uint32_t index, const struct effect *effect) {
    struct state *now = flow->now;
    uint32_t base = now->top - effect->pops;
    if (effect->opcode >= OP_DUP && effect->opcode <= OP_DUP2_X2) {
        duplicate(now, effect);
        return true;
    }
    if (effect->opcode == OP_SWAP) {
        swap(now);
        return true;
    }
    uint32_t lowest = value_in(now, base);
    clear_slots(now, base, UINT32_MAX);
    if (effect->opcode >= OP_ISTORE && effect->opcode <= OP_ASTORE)
        return store(flow, effect, lowest);
    if (effect->initializes)
        return initialize(flow, &flow->method->instructions[index], base, lowest);
    if (effect->opcode == OP_ALOAD) {
        if (effect->local >= flow->method->max_locals)
            return give_up(flow->method, WHY_MALFORMED);
        hold(now, base, value_in(now, effect->local));
    } else if (effect->opcode == OP_NEW) {
        clear_value(flow, index);
        hold(now, base, index);
    }
    return true;
}

static bool execute(struct flow *flow, uint32_t index, struct effect *effect) {
    struct method *method = flow->method;
    struct instruction *instruction = &method->instructions[index];
    struct state *now = flow->now;
    instruction->phase = now->phase;
    instruction->holds_uninitialized = now->count;
    instruction->lost_this = now->phase & BEFORE_SUPER && value_in(now, 0) != THIS;
    if (now->count > MOST_HELD)
        return give_up(method, WHY_TOO_COMPLEX);
    if (!spend(method, 1 + now->count) || !find_effect(method, instruction, effect))
        return false;
    if (effect->pops > now->top - method->max_locals)
        return give_up(method, WHY_MALFORMED);
    if (!move_values(flow, index, effect))
        return false;
    now->top = now->top - effect->pops + effect->pushes;
    return true;
}

static bool goes_on(unsigned opcode) {
    return !(opcode == OP_GOTO || opcode == OP_GOTO_W || opcode == OP_RET || opcode == OP_ATHROW ||
             is_switch(opcode) || is_return(opcode));
}

/* A subroutine is taken to return with the state that it was called in, which holds as long as no
 * uninitialized object goes in or comes out. */
static bool branch(struct flow *flow, const struct instruction *instruction, unsigned opcode) {
    struct method *method = flow->method;
    bool calls = opcode == OP_JSR || opcode == OP_JSR_W;
    if ((calls || opcode == OP_RET) && flow->now->count)
        return give_up(method, "uninitialized object in a subroutine");
    for (uint32_t which = target_count(method, instruction); which--;)
        if (!reach(flow, (size_t)(target_of(method, instruction, which) - method->instructions),
                   false))
            return false;
    flow->now->top -= calls;
    return true;
}

static bool follow_block(struct flow *flow, uint32_t index) {
    struct method *method = flow->method;
    struct state *state = flow->states[index];
    state->is_pending = false;
    memcpy(flow->now, state, state_size(state->count));
    flow->handlers_are_stale = true;
    do {
        struct effect effect;
        if ((flow->handlers_are_stale && !reach_handlers(flow, index)) ||
            !execute(flow, index, &effect) ||
            !branch(flow, &method->instructions[index], effect.opcode))
            return false;
        if (!goes_on(effect.opcode))
            return true;
        /* Only a subroutine that never returns may be called last. */
        if (++index == method->count)
            return effect.opcode == OP_JSR || effect.opcode == OP_JSR_W ||
                   give_up(method, WHY_MALFORMED);
    } while (!method->instructions[index].starts_block);
    return reach(flow, index, false);
}

static void free_flow(struct flow *flow) {
    for (uint32_t i = 0; flow->states && i < flow->method->count; i++)
        free(flow->states[i]);
    free((void *)flow->states);
    free(flow->pending);
    free(flow->now);
}

bool follow_flow(struct method *method) {
    if (method->has_flow)
        return true;
    method->has_flow = true;
    if (method->is_constructor && !method->max_locals)
        return give_up(method, WHY_MALFORMED);
    CLEANUP(free_flow) struct flow flow = {.method = method};
    flow.states = calloc(method->count, sizeof(struct state *));
    flow.pending = malloc(method->count * sizeof *flow.pending);
    flow.now = malloc(state_size(MOST_HELD + MOST_HELD_BY_ONE_STEP));
    if (!flow.states || !flow.pending || !flow.now)
        return give_up(method, WHY_NO_MEMORY);
    *flow.now = (struct state){.top = method->max_locals,
                               .phase = method->is_constructor ? BEFORE_SUPER : AFTER_SUPER};
    hold(flow.now, 0, method->is_constructor ? THIS : OTHER);
    bool ok = reach(&flow, 0, false);
    while (ok && flow.pending_count)
        ok = follow_block(&flow, flow.pending[--flow.pending_count]);
    return ok;
}
