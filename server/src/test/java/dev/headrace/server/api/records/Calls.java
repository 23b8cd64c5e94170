package dev.headrace.server.api.records;

import dev.headrace.protocol.Scheduler;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Caller;
import java.net.InetAddress;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

final class Calls {
    private Calls() {}

    static Call of(int version, Scheduler loop) {
        var caller = new Caller(KafkaPrincipal.ANONYMOUS, InetAddress.getLoopbackAddress(), "default");
        return new Call((short) version, "test", caller, loop, 0, Runnable::run);
    }
}
