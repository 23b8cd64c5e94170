package dev.headrace.server.network;

import dev.headrace.protocol.fuzz.SeededFuzz;
import org.junit.jupiter.api.Test;

class FrameFuzzTest {
    @Test
    void onlyWellFormedRequestsOfKnownCallersReachAHandler() throws Exception {
        SeededFuzz.check(new FrameFuzz(), 250);
    }
}
