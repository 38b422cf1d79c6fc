/* Decides where probes go, and writes their code. None branches, so none needs a frame. */
#include "agent/rewrite/method.h"

#define OBJECT "java/lang/Object"

static void put_call(struct method *method, enum probe probe) {
    put_u8(&method->probes, OP_INVOKESTATIC);
    put_u16(&method->probes, add_probe(&method->rewriter->constants, probe));
}

/* `opcode` is a load or a store that names its local in an operand. */
static void put_local(struct method *method, unsigned opcode, uint32_t local) {
    if (local > UINT8_MAX)
        put_u8(&method->probes, OP_WIDE);
    put_u8(&method->probes, opcode);
    put_uint(&method->probes, local > UINT8_MAX ? 2 : 1, local);
}

static bool put_number(struct method *method, int32_t number) {
    if (number < 0)
        return give_up(method, "no number for it");
    bool is_short = number <= INT16_MAX;
    put_u8(&method->probes, is_short ? OP_SIPUSH : OP_LDC_W);
    put_u16(&method->probes, is_short
                                 ? (uint32_t)number
                                 : add_integer(&method->rewriter->constants, (uint32_t)number));
    return true;
}

static bool put_class_number(struct method *method, struct class_text name) {
    const struct rewrite_plan *plan = method->rewriter->plan;
    return put_number(method, plan->class_number(plan->context, name));
}

static void put_token(struct method *method) {
    put_local(method, OP_LLOAD, method->max_locals);
}

/* What has been put since the instruction's turn began goes before it, and the rest after. */
static void end_before(struct method *method, struct instruction *instruction) {
    instruction->before = (uint16_t)(method->probes.size - instruction->probes);
}

static bool has_handler(const struct method *method, const struct instruction *instruction) {
    ptrdiff_t index = instruction - method->instructions;
    for (uint32_t i = 0; i < method->handler_count; i++)
        if (index >= method->handlers[i].first && index < method->handlers[i].end)
            return true;
    return false;
}

static bool probe_delegation(struct method *method, struct instruction *instruction) {
    const struct rewrite_plan *plan = method->rewriter->plan;
    struct class_text callee = member_of(method, instruction).owner;
    bool is_timed = plan->times && !text_is(callee, OBJECT);
    if (!spend(method, method->handler_count + callee.size))
        return false;
    /* It would cover the probes too, and no frame suits both sides of the call. */
    if (has_handler(method, instruction))
        return give_up(method, "handler around super()");
    if (is_timed) {
        put_token(method);
        if (!put_class_number(method, callee))
            return false;
        put_call(method, PROBE_DELEGATE);
        end_before(method, instruction);
        put_token(method);
        put_call(method, PROBE_DELEGATED);
    }
    instruction->calls_this = text_equal(callee, method->names.class_name);
    if (plan->constructors && !instruction->calls_this) {
        put_u8(&method->probes, OP_ALOAD_0);
        if (!put_class_number(method, method->names.class_name))
            return false;
        put_call(method, PROBE_CONSTRUCTED);
    }
    return true;
}

/* The first local that probes may use for a moment. */
static uint32_t spare_local(const struct method *method) {
    return method->max_locals + (method->rewriter->plan->times ? 2u : 0u);
}

/* How far a type's load and store are from those of an int. */
static uint8_t opcode_shift(char letter) {
    return letter == 'J'                    ? 1
           : letter == 'F'                  ? 2
           : letter == 'D'                  ? 3
           : letter == 'L' || letter == '[' ? 4
                                            : 0;
}

/* Copies the receiver from under a call's arguments, which wait in new locals meanwhile. A copy
 * that the code keeps in a local would not do: a frame may have declared that local unusable. */
static void copy_receiver(struct method *method, struct class_text descriptor) {
    char letters[UINT8_MAX]; /* the flow has checked the descriptor */
    unsigned count = 0;
    uint32_t local = spare_local(method);
    struct class_text rest = arguments_of(descriptor);
    for (struct class_text type; (type = take_type(&rest)).size;)
        letters[count++] = type.bytes[0];
    for (unsigned i = count; i--; local += type_slots(letters[i]))
        put_local(method, OP_ISTORE + opcode_shift(letters[i]), local);
    method->new_max_locals = (uint32_t)max_u64(method->new_max_locals, local);
    put_u8(&method->probes, OP_DUP);
    for (unsigned i = 0; i < count; i++)
        put_local(method, OP_ILOAD + opcode_shift(letters[i]), local -= type_slots(letters[i]));
}

static bool is_capturing_lambda(struct member call) {
    return text_is(call.owner, "java/lang/invoke/LambdaMetafactory") && call.descriptor.size > 2 &&
           call.descriptor.bytes[1] != ')' &&
           call.descriptor.bytes[call.descriptor.size - 1] == ';';
}

static bool is_reflective_array(struct member call) {
    return text_is(call.owner, "java/lang/reflect/Array") && text_is(call.name, "newInstance") &&
           (text_is(call.descriptor, "(Ljava/lang/Class;I)L" OBJECT ";") ||
            text_is(call.descriptor, "(Ljava/lang/Class;[I)L" OBJECT ";"));
}

static bool is_clone(struct member call) {
    return text_is(call.name, "clone") && text_is(call.descriptor, "()L" OBJECT ";") &&
           (text_is(call.owner, OBJECT) || (call.owner.size && call.owner.bytes[0] == '['));
}

/* The probe for what an instruction leaves on top of the stack, or PROBE_COUNT. */
static enum probe result_probe(const struct method *method, const struct instruction *instruction) {
    if (instruction->receiver == RECEIVER_LEFT_ON_TOP)
        return PROBE_ALLOCATED;
    switch (instruction->opcode) {
    case OP_NEWARRAY:
    case OP_ANEWARRAY:
        return PROBE_ALLOCATED;
    case OP_MULTIANEWARRAY:
        return PROBE_ALLOCATED_ARRAYS;
    case OP_INVOKEDYNAMIC:
        return is_capturing_lambda(member_of(method, instruction)) ? PROBE_ALLOCATED : PROBE_COUNT;
    case OP_INVOKESTATIC:
        return is_reflective_array(member_of(method, instruction)) ? PROBE_ALLOCATED_ARRAYS
                                                                   : PROBE_COUNT;
    case OP_INVOKEVIRTUAL:
    case OP_INVOKESPECIAL:
        return is_clone(member_of(method, instruction)) ? PROBE_CLONED : PROBE_COUNT;
    default:
        return PROBE_COUNT;
    }
}

static void probe_allocation(struct method *method, struct instruction *instruction) {
    enum probe probe = result_probe(method, instruction);
    if (probe != PROBE_COUNT) {
        put_u8(&method->probes, OP_DUP);
        put_call(method, probe);
    } else if (instruction->receiver == RECEIVER_ELSEWHERE) {
        copy_receiver(method, member_of(method, instruction).descriptor);
        end_before(method, instruction);
        put_call(method, PROBE_ALLOCATED);
    }
}

/* JDK 8's StampedLock goes straight to Unsafe. */
static bool is_park(const struct method *method, const struct instruction *instruction) {
    if (method->is_static || method->is_constructor ||
        (instruction->opcode != OP_INVOKESTATIC && instruction->opcode != OP_INVOKEVIRTUAL))
        return false;
    struct member call = member_of(method, instruction);
    return (text_is(call.owner, "java/util/concurrent/locks/LockSupport") ||
            text_is(call.owner, "sun/misc/Unsafe")) &&
           (text_is(call.name, "park") || text_is(call.name, "parkNanos"));
}

static void probe_park(struct method *method, struct instruction *instruction) {
    uint32_t token = spare_local(method);
    method->new_max_locals = (uint32_t)max_u64(method->new_max_locals, token + 2);
    put_u8(&method->probes, OP_ALOAD_0);
    put_call(method, PROBE_PARKING);
    put_local(method, OP_LSTORE, token);
    end_before(method, instruction);
    put_local(method, OP_LLOAD, token);
    put_call(method, PROBE_PARKED);
}

static bool probe_instruction(struct method *method, struct instruction *instruction) {
    const struct rewrite_plan *plan = method->rewriter->plan;
    bool needs_this = plan->times || plan->constructors;
    if (needs_this && instruction->lost_this)
        return give_up(method, WHY_LOST_THIS);
    instruction->probes = (uint32_t)method->probes.size;
    if (plan->times && is_return(instruction->opcode)) {
        put_token(method);
        put_call(method, PROBE_EXIT);
        end_before(method, instruction);
    } else if (needs_this && instruction->receiver == RECEIVER_THIS) {
        if (!probe_delegation(method, instruction))
            return false;
    } else if (plan->parks && is_park(method, instruction)) {
        probe_park(method, instruction);
    } else if (plan->allocations) {
        probe_allocation(method, instruction);
    }
    instruction->after =
        (uint16_t)(method->probes.size - instruction->probes - instruction->before);
    return method->probes.size <= UINT16_MAX || give_up(method, WHY_TOO_LARGE);
}

static bool probe_entry(struct method *method) {
    const struct rewrite_plan *plan = method->rewriter->plan;
    if (!put_number(method, plan->method_number(plan->context, &method->names)))
        return false;
    put_call(method, PROBE_ENTER);
    put_local(method, OP_LSTORE, method->max_locals);
    method->new_max_locals += 2;
    method->entry_size = (uint32_t)method->probes.size;
    return true;
}

static void probe_unwinding(struct method *method) {
    size_t start = method->probes.size;
    put_token(method);
    put_call(method, PROBE_UNWIND);
    put_u8(&method->probes, OP_ATHROW);
    method->unwind_size = (uint32_t)(method->probes.size - start);
}

/* HotSpot finalizes no object whose finalize() is just a return, as that of Object is. */
static bool is_empty_finalizer(const struct method *method) {
    return method->code_size == 1 && text_is(method->names.name, "finalize") &&
           text_is(method->names.descriptor, "()V");
}

bool choose_probes(struct method *method) {
    if (is_empty_finalizer(method))
        return true;
    const struct rewrite_plan *plan = method->rewriter->plan;
    bool needs_flow = (method->is_constructor && (plan->times || plan->constructors)) ||
                      (method->has_new && plan->allocations);
    method->new_max_locals = method->max_locals;
    if ((needs_flow && !follow_flow(method)) || (plan->times && !probe_entry(method)))
        return false;
    for (uint32_t i = 0; i < method->count; i++)
        if (!probe_instruction(method, &method->instructions[i]))
            return false;
    if (plan->times)
        probe_unwinding(method);
    return !method->probes.failed || give_up(method, WHY_NO_MEMORY);
}
