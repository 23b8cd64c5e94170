package dev.headrace.systemtests.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.fixtures.WireTopic;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The scenarios, for the clients that {@code scripts/interop} installs. Its tag keeps it out of {@code mvn verify}. */
@Tag("installed-clients")
class InstalledClientsTest extends ClientScenarios {
    static List<Client> clients() {
        String names = System.getProperty("interop.clients");
        assertThat(names).as("-Dinterop.clients, which scripts/interop sets").isNotBlank();
        return Stream.of(names.split(",", -1)).map(Client::named).toList();
    }

    /** The clients that have {@code group.protocol=consumer}. Java's runs beside the other, and not in every build. */
    static List<Client> serverAssigned() {
        return clients().contains(Client.CONFLUENT_KAFKA) ? List.of(Client.JAVA_4, Client.CONFLUENT_KAFKA) : List.of();
    }

    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("serverAssigned")
    void serverAssignedGroupReadsEachRecordOnceThroughRebalancesAndARestart(Client client) throws Exception {
        readThroughRebalancesAndARestart(client, name -> programs.member(client, name, name, null));
    }

    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("serverAssigned")
    void staticMemberResumesItsPartitionsAndDisturbsNobody(Client client) throws Exception {
        var topic = WireTopic.create(wire, GROUP_PARTITIONS);
        var ledger = new Ledger(GROUP_PARTITIONS);
        Program producer = programs.producer(client, topic.name(), CompressionType.NONE);
        Program stays = programs.member(client, topic.name(), topic.name(), "stays");
        Program leaves = programs.member(client, topic.name(), topic.name(), "returns");
        readWave(topic, ledger, producer, stays, leaves);
        long changes = stays.assignmentChanges();

        leaves.finish();
        Program returned = programs.member(client, topic.name(), topic.name(), "returns");
        readWave(topic, ledger, producer, stays, returned);

        assertThat(stays.assignmentChanges()).isEqualTo(changes);
        assertReadOnce(ledger, stays, leaves, returned);
    }

    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("serverAssigned")
    void patternFollowsTheTopicsThatMatchIt(Client client) throws Exception {
        var topic = WireTopic.create(wire, GROUP_PARTITIONS);
        Program member = programs.member(client, "^" + topic.name() + "(-late)?", topic.name(), null);
        readWave(
                topic,
                new Ledger(GROUP_PARTITIONS),
                programs.producer(client, topic.name(), CompressionType.NONE),
                member);

        var matching = new NewTopic(topic.name() + "-late", 1, (short) 1);
        var other = new NewTopic(topic.name() + "-other", 2, (short) 1);
        admin.createTopics(List.of(other, matching)).all().get();
        programs.await("the new topic is assigned")
                .until(() -> member.assignment().size() == GROUP_PARTITIONS + 1);

        admin.deleteTopics(List.of(matching.name())).all().get();
        programs.await("the deleted topic is revoked")
                .until(() -> member.assignment().size() == GROUP_PARTITIONS);
    }

    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("serverAssigned")
    void classicGroupIsRolledToServerAssignedAndBack(Client client) throws Exception {
        var topic = WireTopic.create(wire, GROUP_PARTITIONS);
        var ledger = new Ledger(GROUP_PARTITIONS);
        Program producer = programs.producer(client, topic.name(), CompressionType.NONE);
        Program classic = programs.consumer(client, topic.name(), topic.name());
        readWave(topic, ledger, producer, classic);

        Program assigned = programs.member(client, topic.name(), topic.name(), null);
        readWave(topic, ledger, producer, classic, assigned);
        classic.finish();
        Program classicAgain = programs.consumer(client, topic.name(), topic.name());
        readWave(topic, ledger, producer, assigned, classicAgain);
        assertThat(typeOf(topic.name())).isEqualTo(GroupType.CONSUMER);

        assigned.finish();
        readWave(topic, ledger, producer, classicAgain);
        assertThat(typeOf(topic.name())).isEqualTo(GroupType.CLASSIC);
        assertReadOnce(ledger, classic, assigned, classicAgain);
    }

    private GroupType typeOf(String group) throws Exception {
        return admin.describeConsumerGroups(List.of(group))
                .all()
                .get()
                .get(group)
                .type();
    }
}
