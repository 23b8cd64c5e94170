package dev.headrace.cli.start;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.Endpoint;
import dev.headrace.server.listeners.Listener;
import dev.headrace.server.listeners.ListenerOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListenerTextTest {
    private static List<ListenerOption> parse(String text) {
        return ListenerText.parse(new Given(text, "--listener"));
    }

    @Test
    void readsEveryKey() {
        assertThat(parse("name=outside, port=9094,bind=::1,advertise=[fd00::7]:19094,tls=on,http=off"))
                .containsExactly(
                        new ListenerOption("outside", 9094, "::1", new Endpoint("fd00::7", 19_094), true, false));
    }

    @Test
    void saysHowToWriteOne() {
        assertThatThrownBy(() -> parse("SSL://:9094")).hasMessageContainingAll("not KEY=VALUE", "name=NAME,port=PORT");
        assertThatThrownBy(() -> parse("port=9094")).hasMessageContaining("has no name");
        assertThatThrownBy(() -> parse("name=a,ssl=on")).hasMessageContaining("unknown key");
        assertThatThrownBy(() -> parse("name=a,port=1,name=b,port=2")).hasMessageContaining("; between two");
        assertThatThrownBy(() -> parse("name=a,port=x")).hasMessageStartingWith("--listener: port is");
    }

    @Test
    void aVariableHoldsSeveral() {
        List<Listener> listeners = Variables.read(Map.of(
                        "HEADRACE_LISTENER", "name=a,port=9094; name=b,port=9095",
                        "HEADRACE_SET_LISTENER_NAME_B_SSL_KEYSTORE_LOCATION", "b.pem"))
                .choices()
                .toNodeConfig()
                .listeners();

        assertThat(listeners).extracting(Listener::name).containsExactly("default", "a", "b");
        assertThat(listeners).extracting(each -> each.tls() != null).containsExactly(false, false, true);
    }

    @Test
    void aFileHasALineForEach(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("node.properties");
        Files.writeString(file, "listener=name=a,port=9094\nlistener=name=b,port=9095\n");
        assertThat(ConfigFile.read(file).toNodeConfig().listeners())
                .extracting(Listener::port)
                .containsExactly(9092, 9094, 9095);

        Files.writeString(file, "listener=name=a,port=x\nlistener=name=b,port=9095\n");
        assertThatThrownBy(() -> ConfigFile.read(file)).hasMessageContaining("line 1");
    }
}
