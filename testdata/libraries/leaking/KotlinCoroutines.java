// Coroutines are launched in a scope that is never cancelled, and each waits for a reply that never
// comes. Upload is the state machine that Kotlin would compile a suspending lambda to.
//
// Needs:  org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.9.0
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.KotlinCoroutines.SCOPE
// Bytes:  19 MiB or more
// Says:   20,000|about 19,99\d
// Says:   \$Upload\b
// Says:   (?i)\bcoroutines?\b
package com.acme;

import harness.Harness;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.jvm.internal.SuspendLambda;
import kotlin.jvm.functions.Function2;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.CompletableDeferredKt;
import kotlinx.coroutines.CoroutineScope;
import kotlinx.coroutines.CoroutineScopeKt;
import kotlinx.coroutines.CoroutineStart;
import kotlinx.coroutines.Dispatchers;
import kotlinx.coroutines.SupervisorKt;

public class KotlinCoroutines {
    static final class Upload extends SuspendLambda
            implements Function2<CoroutineScope, Continuation<? super Unit>, Object> {
        private final byte[] body;

        @SuppressWarnings("unchecked")
        Upload(byte[] body, Continuation<?> completion) {
            super(2, (Continuation<Object>) completion);
            this.body = body;
        }

        @Override
        public Object invoke(CoroutineScope scope, Continuation<? super Unit> completion) {
            return new Upload(body, completion).invokeSuspend(Unit.INSTANCE);
        }

        @Override
        protected Object invokeSuspend(Object result) {
            return CompletableDeferredKt.CompletableDeferred(null).await(this);
        }
    }

    static final CoroutineScope SCOPE =
            CoroutineScopeKt.CoroutineScope(SupervisorKt.SupervisorJob(null));

    public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) {
            BuildersKt.launch(SCOPE, Dispatchers.getDefault(), CoroutineStart.UNDISPATCHED,
                    new Upload(Harness.bytes(i, 1000), null));
        }
        Harness.dump();
    }
}
