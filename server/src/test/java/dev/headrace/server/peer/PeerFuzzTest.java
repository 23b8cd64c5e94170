package dev.headrace.server.peer;

import dev.headrace.protocol.fuzz.SeededFuzz;
import org.junit.jupiter.api.Test;

class PeerFuzzTest {
    @Test
    void everyMessageIsRefusedAsDeclaredOrCanBePassedOn() throws Exception {
        SeededFuzz.check(new PeerFuzz(), 2_000);
    }
}
