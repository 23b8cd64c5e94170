package dev.headrace.systemtests.interop;

import java.util.List;

/** The scenarios, for the clients that Maven alone can fetch. */
class JavaClientsTest extends ClientScenarios {
    static List<Client> clients() {
        return List.of(Client.JAVA_4, Client.JAVA_3);
    }
}
