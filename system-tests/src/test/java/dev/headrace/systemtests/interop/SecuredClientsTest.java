package dev.headrace.systemtests.interop;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.LoopbackCertificate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Real clients over TLS with SCRAM, against three nodes that each lead a partition. */
@Tag("installed-clients")
class SecuredClientsTest {
    private static final int NODES = 3;
    private static final String PASSWORD = "correct horse battery";

    @AutoClose
    static LoopbackCertificate certificate;

    @AutoClose
    static Cluster<HeadraceBroker> cluster;

    @AutoClose
    static Admin admin;

    @RegisterExtension
    final Programs producers = new Programs(cluster.nodes().get(0), login("SCRAM-SHA-256"));

    @RegisterExtension
    final Programs consumers = new Programs(cluster.nodes().get(1), login("SCRAM-SHA-512"));

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        certificate = new LoopbackCertificate();
        Path password = Files.writeString(directory.resolve("password"), PASSWORD + "\n");
        cluster = Cluster.ofHeadrace(NODES, certificate.brokerSettings(), HeadraceBroker.TEST_JVM);
        cluster.nodes().forEach(node -> node.addOptions("--admin-password-file", password.toString()));
        cluster.start();
        admin = Admin.create(JavaClientProgram.connection(cluster.bootstrap(), login("SCRAM-SHA-512")));
        eventually("every node is known")
                .until(() -> admin.describeCluster().nodes().get().size() == NODES);
    }

    private static Map<String, String> login(String mechanism) {
        return Map.of(
                "INTEROP_AUTHORITY",
                certificate.authority().toString(),
                "INTEROP_MECHANISM",
                mechanism,
                "INTEROP_USER",
                "admin",
                "INTEROP_PASSWORD",
                PASSWORD);
    }

    static Stream<Client> clients() {
        return Stream.concat(
                Stream.of(Client.JAVA_4),
                Stream.of(Client.KCAT, Client.KAFKAJS).filter(InstalledClientsTest.clients()::contains));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("clients")
    void producesAndReadsInAGroup(Client client) throws Exception {
        String name = client.toString();
        var topic = new NewTopic(name, Map.of(0, List.of(1, 2, 3), 1, List.of(2, 3, 1), 2, List.of(3, 1, 2)));
        admin.createTopics(List.of(topic)).all().get();
        var ledger = new Ledger(NODES);

        Program producer = producers.producer(client, name, CompressionType.NONE);
        producer.send(ledger.nextWave());
        producer.finish();
        Program consumer = consumers.consumer(client, name, name);

        consumers
                .await("the group reads everything")
                .untilAsserted(() -> ClientScenarios.assertReadOnce(ledger, consumer));
        consumer.finish();
        assertThat(admin.listConsumerGroupOffsets(name)
                        .partitionsToOffsetAndMetadata()
                        .get()
                        .values())
                .hasSize(NODES)
                .allSatisfy(committed -> assertThat(committed.offset()).isEqualTo(ledger.endOffset()));
    }
}
