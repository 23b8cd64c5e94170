package dev.headrace.systemtests.interop;

import java.util.List;
import org.junit.jupiter.api.Tag;

/** The scenarios, for the clients that Maven alone can fetch. */
@Tag("heavy")
class JavaClientsTest extends ClientScenarios {
    static List<Client> clients() {
        return List.of(Client.JAVA_4, Client.JAVA_3);
    }
}
