import java.io.*;
import java.util.*;

/** Classes with code that javac does not write. Each has `static int run(int)`. */
class Assembled {
    static final int NOP = 0, ACONST_NULL = 1, ICONST_0 = 3, ICONST_1 = 4, LCONST_1 = 10,
            BIPUSH = 16, ILOAD_0 = 26, ILOAD_1 = 27, ALOAD_0 = 42, ALOAD_1 = 43, ASTORE_0 = 75,
            ASTORE_1 = 76, POP = 87, DUP = 89, DUP_X1 = 90, SWAP = 95, IINC = 132, IFEQ = 153,
            JSR = 168, RET = 169, TABLESWITCH = 170, LOOKUPSWITCH = 171, IRETURN = 172,
            RETURN = 177, INVOKESPECIAL = 183, NEW = 187, NEWARRAY = 188, T_INT = 10;
    static final String BASE = "Planted$Base";

    final Bytes pool = new Bytes(), methods = new Bytes();
    int constants = 1, methodCount;
    final String name;

    Assembled(String name) { this.name = name; }

    static void addAll(Map<String, byte[]> classes) {
        classes.put("Subroutine", subroutine("Subroutine", 1));
        classes.put("FarSubroutine", subroutine("FarSubroutine", 5000));
        classes.put("TwoSupers49", twoSupers(49));
        classes.put("TwoSupers52", twoSupers(52));
        classes.put("Unusual", unusual());
        classes.put("LosesThis", losesThis());
        for (int padding = 0; padding < 4; padding++)
            classes.put("Switch" + padding, switches(padding));
    }

    /** Calls a subroutine that adds 1, before and after some allocations. */
    static byte[] subroutine(String name, int arrays) {
        Bytes code = new Bytes().u1(JSR).u2(8 + 4 * arrays);
        for (int i = 0; i < arrays; i++) code.u1(ICONST_0, NEWARRAY, T_INT, POP);
        code.u1(JSR).u2(5).u1(ILOAD_0, IRETURN, ASTORE_1, IINC, 0, 1, RET, 1);
        return new Assembled(name).method("run", code, null).finish(49);
    }

    /** As Groovy does, it picks the superclass's constructor at run time. */
    static byte[] twoSupers(int version) {
        Assembled file = new Assembled("TwoSupers" + version);
        Bytes code = new Bytes().u1(ALOAD_0, ILOAD_1, IFEQ).u2(8)
                .u1(ILOAD_1, INVOKESPECIAL).u2(file.constructor(BASE, "(I)V")).u1(RETURN)
                .u1(ACONST_NULL, LCONST_1, ACONST_NULL, INVOKESPECIAL).u2(file.longConstructor()).u1(RETURN);
        Bytes frames = new Bytes().u2(1).u1(64 + 10, 6);
        return file.method("<init>", code, version < 50 ? null : frames).runsConstructor().finish(version);
    }

    static byte[] losesThis() {
        Assembled file = new Assembled("LosesThis");
        Bytes code = new Bytes().u1(ALOAD_0, ACONST_NULL, ASTORE_0, ILOAD_1, INVOKESPECIAL)
                .u2(file.constructor(BASE, "(I)V")).u1(RETURN);
        return file.method("<init>", code, null).runsConstructor().finish(52);
    }

    /** New objects that are kept nowhere, in a local, and on the stack by way of dup_x1. */
    static byte[] unusual() {
        Assembled file = new Assembled("Unusual");
        int base = file.type(BASE), init = file.constructor(BASE, "(I)V");
        Bytes code = new Bytes()
                .u1(NEW).u2(base).u1(ACONST_NULL, LCONST_1, ACONST_NULL, INVOKESPECIAL).u2(file.longConstructor())
                .u1(NEW).u2(base).u1(ASTORE_1, ALOAD_1, ILOAD_0, INVOKESPECIAL).u2(init)
                .u1(ILOAD_0, NEW).u2(base).u1(DUP_X1, SWAP, INVOKESPECIAL).u2(init)
                .u1(ICONST_1, IRETURN);
        return file.method("run", code, null).finish(52);
    }

    /** 0 gives 10, 500 gives 20 and the rest 30. A return between the switches shifts the second. */
    static byte[] switches(int padding) {
        Bytes code = new Bytes();
        for (int i = 0; i < padding; i++) code.u1(NOP);
        int size = code.u1(ILOAD_0).switchHead(TABLESWITCH) + 16;
        code.u4(size + 3, 0, 0, size).u1(BIPUSH, 10, IRETURN);
        for (int i = 0; i < padding; i++) code.u1(NOP);
        size = code.u1(ILOAD_0).switchHead(LOOKUPSWITCH) + 16;
        code.u4(size + 3, 1, 500, size).u1(BIPUSH, 20, IRETURN, BIPUSH, 30, IRETURN);
        return new Assembled("Switch" + padding).method("run", code, null).finish(49);
    }

    Assembled runsConstructor() {
        return method("run", new Bytes().u1(NEW).u2(type(name)).u1(DUP, ILOAD_0, INVOKESPECIAL)
                .u2(constructor(name, "(I)V")).u1(ICONST_0, IRETURN), null);
    }

    int text(String text) {
        pool.u1(1).u2(text.length()).u1(text.chars().toArray());
        return constants++;
    }

    int constant(int tag, int... indexes) {
        pool.u1(tag).u2(indexes);
        return constants++;
    }

    int type(String name) { return constant(7, text(name)); }
    int longConstructor() { return constructor(BASE, "(Ljava/lang/Object;JLjava/lang/Object;)V"); }

    int constructor(String owner, String descriptor) {
        return constant(10, type(owner), constant(12, text("<init>"), text(descriptor)));
    }

    Assembled method(String name, Bytes code, Bytes frames) {
        boolean isRun = name.equals("run");
        Bytes body = new Bytes().u2(5, 2).sized(code).u2(0, frames == null ? 0 : 1);
        if (frames != null) body.u2(text("StackMapTable")).sized(frames);
        methods.u2(isRun ? 8 : 0, text(name), text(isRun ? "(I)I" : "(I)V"), 1, text("Code")).sized(body);
        methodCount++;
        return this;
    }

    byte[] finish(int version) {
        int self = type(name), parent = type(BASE);
        return new Bytes().u4(0xCAFEBABE, version).u2(constants).add(pool)
                .u2(0x20, self, parent, 0, 0, methodCount).add(methods).u2(0).toByteArray();
    }

    static class Bytes extends ByteArrayOutputStream {
        Bytes u1(int... values) { for (int value : values) write(value); return this; }
        Bytes u2(int... values) { for (int value : values) u1(value >> 8, value); return this; }
        Bytes u4(int... values) { for (int value : values) u2(value >> 16, value); return this; }
        Bytes add(Bytes more) { write(more.buf, 0, more.count); return this; }
        Bytes sized(Bytes more) { return u4(more.count).add(more); }

        /** Returns the size of the opcode with its padding. */
        int switchHead(int opcode) {
            int start = count;
            for (u1(opcode); count % 4 != 0;) u1(0);
            return count - start;
        }
    }
}
