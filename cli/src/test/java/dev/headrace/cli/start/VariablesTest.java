package dev.headrace.cli.start;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.Endpoint;
import dev.headrace.server.NodeConfig;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VariablesTest {
    @Test
    void whatKubernetesInjectsForServicesIsIgnored() {
        var variables = Variables.read(Map.of(
                "HEADRACE_PORT", "tcp://10.0.0.7:9092",
                "HEADRACE_PORT_9092_TCP", "tcp://10.0.0.7:9092",
                "HEADRACE_PORT_9092_TCP_PORT", "9092",
                "HEADRACE_SERVICE_HOST", "10.0.0.7",
                "HEADRACE_SERVICE_PORT_KAFKA", "9092",
                "HEADRACE_PEER_PORT", "tcp://[fd00::7]:10092",
                "HEADRACE_SET_SERVICE_PORT", "1"));

        assertThat(variables.choices().options).isEmpty();
        assertThat(variables.choices().settings).isEmpty();
        assertThat(variables.unrelated()).isEmpty();
    }

    @Test
    void aMemberToJoinWithoutAPortHasThisNodesPeerPort() {
        NodeConfig config = config(Map.of("HEADRACE_JOIN", "Node-A,node-b:7000", "HEADRACE_PORT", "9000"));

        assertThat(config.addresses().join())
                .extracting(Object::toString)
                .containsExactly("node-a:10000", "node-b:7000");
    }

    @Test
    void valuesAreTrimmedAndEmptyOnesAreUnset() {
        NodeConfig config = config(Map.of(
                "HEADRACE_PORT", "9000\r",
                "HEADRACE_RACK", "",
                "HEADRACE_BIND", "0.0.0.0",
                "HEADRACE_INSECURE", "TRUE",
                "HEADRACE_ADVERTISE", "[fd00::7]:19092",
                "HEADRACE_PEER_ADVERTISE", "fd00::7"));

        assertThat(config.addresses().ports().raft()).isEqualTo(11_000);
        assertThat(config.rack()).isNull();
        assertThat(config.addresses().advertised()).isEqualTo(new Endpoint("fd00::7", 19_092));
        assertThat(config.addresses().peerAdvertised()).isEqualTo(new Endpoint("fd00::7", 0));
    }

    @Test
    void aNearMissIsRefusedAndAStrangerIsOnlyReported() {
        assertThatThrownBy(() -> config(Map.of("HEADRACE_DATADIR", "/d"))).hasMessageContaining("HEADRACE_DATA_DIR?");
        assertThatThrownBy(() -> config(Map.of("HEADRACE_SET_NUM_PARTITON", "1")))
                .hasMessageContainingAll("HEADRACE_SET_NUM_PARTITON", "num.partitions?");
        assertThatThrownBy(() -> config(Map.of("HEADRACE_INSECURE", "maybe"))).hasMessageContaining("true or false");
        assertThat(Variables.read(Map.of("HEADRACE_VERSION", "1", "PATH", "/bin"))
                        .unrelated())
                .containsExactly("HEADRACE_VERSION");
    }

    @Test
    void everySettingHasAVariable() {
        assertThat(NodeConfig.Builder.everySetting().all()).allSatisfy(setting -> {
            String variable =
                    "HEADRACE_SET_" + setting.name().toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
            assertThat(Variables.read(Map.of(variable, "1")).choices().settings).containsOnlyKeys(setting.name());
        });
    }

    private static NodeConfig config(Map<String, String> environment) {
        return Variables.read(environment).choices().toNodeConfig();
    }
}
