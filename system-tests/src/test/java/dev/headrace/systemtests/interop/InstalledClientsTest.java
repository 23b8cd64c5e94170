package dev.headrace.systemtests.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** The scenarios, for the clients that {@code scripts/interop} installs. Its tag keeps it out of {@code mvn verify}. */
@Tag("installed-clients")
class InstalledClientsTest extends ClientScenarios {
    static List<Client> clients() {
        String names = System.getProperty("interop.clients");
        assertThat(names).as("-Dinterop.clients, which scripts/interop sets").isNotBlank();
        return Stream.of(names.split(",", -1)).map(Client::named).toList();
    }
}
