package dev.headrace.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LobbyTest {
    private final Lobby lobby = new Lobby(3, new Complaints("test"), "the lobby is full");
    private final List<String> hungUp = new ArrayList<>();

    private Runnable enter(String address, String name) {
        return lobby.enter(new InetSocketAddress(address, 1), () -> hungUp.add(name));
    }

    @Test
    void aCrowdFromOneAddressPushesOutOnlyItsOwn() {
        enter("127.0.0.1", "member");
        List.of("a", "b", "c", "d").forEach(name -> enter("127.0.0.2", name));

        assertThat(hungUp).containsExactly("a", "b");
    }

    @Test
    void aPlaceIsGivenBackOnce() {
        Runnable leave = enter("127.0.0.1", "gone");
        enter("127.0.0.1", "a");
        leave.run();
        leave.run();

        List.of("b", "c", "d").forEach(name -> enter("127.0.0.1", name));

        assertThat(hungUp).containsExactly("a");
    }
}
