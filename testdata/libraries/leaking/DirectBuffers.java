// Abandoned uploads keep their direct buffers, until the JVM refuses to make another. A JVM does
// not dump for that error by itself.
//
// Flags:  -Xmx128m -XX:MaxDirectMemorySize=60m
// Dump:   on request
// Kind:   off-heap
// Holder: com.acme.DirectBuffers.UPLOADS or com.acme.DirectBuffers$Upload.window
// Bytes:  60 MiB or more
// Says:   \b960\b
// Says:   (?i)\bdirect\b
package com.acme;

import harness.Harness;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

public class DirectBuffers {
    record Upload(String file, ByteBuffer window) {}

    static final Map<Integer, Upload> UPLOADS = new HashMap<>();

    static void begin(int id) {
        UPLOADS.put(id, new Upload(Harness.text(id, 40), ByteBuffer.allocateDirect(64 << 10)));
    }

    public static void main(String[] args) {
        try {
            for (int id = 0; ; id++) begin(id);
        } catch (OutOfMemoryError error) {
            Harness.dump(error);
        }
    }
}
