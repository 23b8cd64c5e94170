package dev.headrace.server.listeners;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.Endpoint;
import dev.headrace.server.NodeConfig;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Only configurations: nothing here is started or bound. */
class ListenerConfigTest {
    private static final ListenerOption OUTSIDE = ListenerOption.of("outside", 9094);
    private static final Endpoint BROKER = new Endpoint("broker", 0);

    private static NodeConfig.Builder withKey() {
        return NodeConfig.builder().set("ssl.keystore.location", "node.crt");
    }

    private static void assertRefused(NodeConfig.Builder options, String... words) {
        assertThatThrownBy(options::build).hasMessageContainingAll(words);
    }

    @Test
    void aListenerTakesWhatItLeavesOutFromTheNode() throws Exception {
        Listener outside = withKey()
                .advertise(new Endpoint("broker", 19_092))
                .listener(OUTSIDE)
                .build()
                .listeners()
                .get(1);

        assertThat(outside.advertised()).isEqualTo(BROKER);
        assertThat(outside.bind().isLoopbackAddress()).isTrue();
        assertThat(outside.tls().files()).containsExactly(Path.of("node.crt"));
    }

    @Test
    void aListenersOwnKeyStoreComesWithoutTheOthersKey() throws Exception {
        NodeConfig config = withKey()
                .set("ssl.key.location", "node.key")
                .set("ssl.key.password", "sesame")
                .set("listener.name.outside.ssl.keystore.location", "public.p12")
                .set("listener.name.outside.ssl.keystore.password", "barley")
                .listener(OUTSIDE)
                .build();

        assertThat(config.listeners().get(0).tls().key().keyPassword().text()).isEqualTo("sesame");
        assertThat(config.listeners().get(1).tls().files()).containsExactly(Path.of("public.p12"));
        assertThat(config + " " + config.settings().given()).doesNotContain("sesame", "barley");
    }

    @Test
    void aSettingThatWouldBeIgnoredIsRefused() {
        assertRefused(NodeConfig.builder().set("ssl.client.auth", "required"), "ssl.client.auth is set, but");
        assertRefused(withKey().set("ssl.truststore.location", "ca.crt"), "no listener would use", "ssl.client.auth");
        assertRefused(withKey().set("listener.name.typo.ssl.client.auth", "required"), "--listener of that name");
        assertRefused(withKey().listener(ListenerOption.named("default").withTls(false)), "no listener would use");
        assertRefused(withKey().set("listener.name.outside.num.io.threads", "1"), "Unknown listener setting");
    }

    @Test
    void whatIsIncompleteOrContradictsItselfIsRefused() {
        assertRefused(withKey().set("ssl.client.auth", "required"), "set ssl.truststore.location");
        assertRefused(withKey().set("ssl.principal.mapping.rules", "CN"), "RULE:pattern");
        assertRefused(NodeConfig.builder().listener(OUTSIDE.withTls(true)), "tls=on but no certificate");
        assertRefused(NodeConfig.builder().listener(ListenerOption.named("outside")), "has no port");
        assertRefused(NodeConfig.builder().listener(OUTSIDE.onPort(9092)), "--port and port of --listener outside");
        assertRefused(NodeConfig.builder().listener(OUTSIDE).listener(OUTSIDE.onPort(9095)), "given twice");
        assertRefused(NodeConfig.builder().listener(ListenerOption.of("default", 9094)), "takes only tls and http");
        assertRefused(NodeConfig.builder().listener(ListenerOption.of("Out side", 9094)), "small letters");
        assertRefused(
                NodeConfig.builder().listener(OUTSIDE.advertising(new Endpoint("0.0.0.0", 0))),
                "others can connect to");
    }

    @Test
    void aListenerBeyondLoopbackMustKnowItsClients() throws Exception {
        NodeConfig.Builder options =
                withKey().listener(OUTSIDE.boundTo("0.0.0.0").advertising(BROKER));
        assertRefused(options, "--listener outside on 0.0.0.0", "client logins", "--insecure");

        options.set("ssl.truststore.location", "ca.crt").set("ssl.client.auth", "required");
        assertRefused(options, "client logins");

        assertThat(options.adminPasswordFile(Path.of("admin.password")).build().listeners())
                .hasSize(2);
    }

    @Test
    void bindingBeyondLoopbackTakesBothLoginsAndTlsBetweenNodes() throws Exception {
        InetAddress any = InetAddress.getByName("0.0.0.0");
        var listeners = List.of(new Listener("default", any, 9092, BROKER, true, null));

        assertThat(new Exposure(false, false, false).objection(any, listeners)).contains("logins", "between nodes");
        assertThat(new Exposure(false, true, false).objection(any, listeners))
                .contains("between nodes")
                .doesNotContain("logins");
        assertThat(new Exposure(false, false, true).objection(any, listeners))
                .contains("logins")
                .doesNotContain("between nodes");
        assertThat(new Exposure(false, true, true).objection(any, listeners)).isNull();
        assertThat(new Exposure(true, false, false).objection(any, listeners)).isNull();
    }
}
