package dev.headrace.systemtests.releases;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Ports;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/**
 * Writes a release's {@link Archive}, for {@code scripts/release-fixture}. The node that it keeps joined a cluster and
 * outlived its other members. What its first run did is in a snapshot and a checkpoint. Its second run ends in a power
 * cut, so what that did is in the Raft log, and its last record only in the journal.
 */
public final class FixtureWriter {
    private static final String PASSWORD = "admin-password";

    private final Cluster<HeadraceBroker> cluster;
    private final HeadraceBroker kept;
    private final Path beside;

    private FixtureWriter(Cluster<HeadraceBroker> cluster, HeadraceBroker kept, Path beside) {
        this.cluster = cluster;
        this.kept = kept;
        this.beside = beside;
    }

    /** Takes the name of the release. */
    public static void main(String[] arguments) throws Exception {
        if (Year.now(ZoneOffset.UTC).getValue() < 2100) {
            throw new IllegalStateException(
                    "Run scripts/release-fixture, which sets the clock so that nothing expires");
        }
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);
        var founder = new HeadraceBroker(
                Map.of(
                        "log.retention.ms", "-1",
                        "default.replication.factor", "1",
                        "balance.paused", "true",
                        "auto.leader.rebalance.enable", "false",
                        "offsets.topic.num.partitions", "3",
                        "transaction.state.log.num.partitions", "3",
                        "group.consumer.max.session.timeout.ms", "1800000",
                        "log.retention.check.interval.ms", "100"),
                HeadraceBroker.TEST_JVM);
        try (var ports = new Ports();
                var cluster = Cluster.lone(founder);
                var scratch = new Scratch("fixture")) {
            Path beside = Files.createDirectory(scratch.path().resolve("archive"));
            Path password = Files.writeString(scratch.path().resolve("password"), "replaced-password");
            founder.addOptions("--cluster-name", "fixture", "--admin-password-file", password.toString());
            founder.restart();
            Archive.reservePeerPort(ports);
            HeadraceBroker kept = cluster.add(founder.newJoiner());
            kept.usePeerPort(Archive.PEER_PORT);
            var writer = new FixtureWriter(cluster, join(kept), beside);
            writer.firstRun(founder);
            writer.resetAdmin();
            writer.secondRun();
            Files.move(kept.dataDirectory(), beside.resolve("data"));
            Archive.of(arguments[0]).pack(beside);
        }
    }

    private static HeadraceBroker join(HeadraceBroker joiner) {
        joiner.addOptions("--cluster-name", "fixture", "--rack", "east");
        joiner.restart();
        return joiner;
    }

    private void firstRun(HeadraceBroker founder) throws Exception {
        try (var user = new Superuser(kept, "replaced-password")) {
            user.call("POST", "/nodes/remove", "{'nodes': ['1']}");
            eventually("the founder's removal").until(founder::isRemoved);
            cluster.discard(founder);
            new WrittenMetadata(user).write("early");
            new WrittenRecords(user, kept).writeEarly();
            Files.writeString(beside.resolve("revoked-token"), token(user));
        }
        assertThat(kept.stop()).isZero();
    }

    private void resetAdmin() {
        var command = new ProcessBuilder(
                Checkout.root().resolve("headrace").toString(),
                "user",
                "reset-admin",
                "--data-dir",
                kept.dataDirectory().toString());
        command.environment().put("HEADRACE_NEW_PASSWORD", PASSWORD);
        command.environment().put("JAVA_OPTS", "-Duser.name=operator");
        Processes.run(command, "").requireSuccess();
    }

    private void secondRun() throws Exception {
        kept.restart();
        try (var user = new Superuser(kept, PASSWORD);
                var groups = new WrittenGroups(user)) {
            loseANode(user);
            HeadraceBroker leaver = join(cluster.add(kept.newJoiner()));
            user.call("POST", "/nodes/remove", "{'nodes': ['4']}");
            eventually("the removal of node 4").until(leaver::isRemoved);
            cluster.discard(leaver);
            new WrittenMetadata(user).write("late");
            user.call("POST", "/tokens/revoke", "");
            Files.writeString(beside.resolve("token"), token(user));
            var records = new WrittenRecords(user, kept);
            records.writeLate();
            groups.write();
            records.writeAndCutThePower();
        }
    }

    /** Node 3 gets a replica, leads it for a record, and is drained, stopped, healed and forgotten. */
    private void loseANode(Superuser user) throws Exception {
        HeadraceBroker third = join(cluster.add(kept.newJoiner()));
        var partition = new TopicPartition("epochs", 0);
        reassign(user, partition, 3, 2);
        eventually("node 3 leads").ignoreException(ExecutionException.class).until(() -> {
            user.admin
                    .electLeaders(ElectionType.PREFERRED, Set.of(partition))
                    .partitions()
                    .get();
            return leaderOfEpochs(user) == 3;
        });
        try (var there = new Superuser(third, PASSWORD)) {
            there.topic("epochs").append(0, WireTopic.batchOf("led by 3"));
        }
        user.call("POST", "/nodes/3/drain", "");
        eventually("node 2 leads").until(() -> leaderOfEpochs(user) == 2);
        user.call("POST", "/nodes/3/resume", "");
        third.stop();
        eventually("node 3 is dead")
                .until(() -> user.get("/nodes").findValuesAsText("state").contains("dead"));
        user.call("POST", "/nodes/heal", "{'nodes': ['3']}");
        user.call("POST", "/nodes/forget", "{'nodes': ['3'], 'force': true}");
        cluster.discard(third);
        // Or the next node would be given the missing replica, and could not be removed.
        reassign(user, partition, 2);
    }

    private static void reassign(Superuser user, TopicPartition partition, Integer... replicas) throws Exception {
        var target = Optional.of(new NewPartitionReassignment(List.of(replicas)));
        user.admin.alterPartitionReassignments(Map.of(partition, target)).all().get();
    }

    private static int leaderOfEpochs(Superuser user) throws Exception {
        Node leader = user.admin
                .describeTopics(List.of("epochs"))
                .allTopicNames()
                .get()
                .get("epochs")
                .partitions()
                .get(0)
                .leader();
        return leader == null ? -1 : leader.id();
    }

    private static String token(Superuser user) {
        return user.call("POST", "/tokens", "").required("token").asText();
    }
}
