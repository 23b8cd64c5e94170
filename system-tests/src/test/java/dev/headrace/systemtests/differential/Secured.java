package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Need.topic;
import static dev.headrace.systemtests.differential.Request.request;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.KafkaBroker;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** Brokers that ask for logins and go by ACLs. Each has the super user {@code admin} and the user {@code ada}. */
final class Secured {
    static final String ADMIN = "admin";
    static final String ADA = "ada";

    private static final Map<String, String> SETTINGS =
            Map.of("offsets.topic.num.partitions", "1", "transaction.state.log.num.partitions", "1");

    private Secured() {}

    static String passwordOf(String user) {
        return user + "-password";
    }

    static HeadraceBroker headrace(Path directory) throws IOException {
        var broker = new HeadraceBroker(SETTINGS, HeadraceBroker.TEST_JVM);
        Path file = Files.writeString(directory.resolve("admin.txt"), passwordOf(ADMIN));
        broker.addOptions("--admin-password-file", file.toString());
        return broker;
    }

    /** Its controller's listener has no logins, so the broker is anonymous there. */
    static KafkaBroker kafka() {
        var broker = new KafkaBroker(SETTINGS, Processes.LIGHT_JVM);
        broker.set("listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT");
        broker.set("inter.broker.listener.name", "PLAINTEXT");
        broker.set("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER");
        for (String scram : List.of("scram-sha-256", "scram-sha-512")) {
            broker.set(
                    "listener.name.plaintext." + scram + ".sasl.jaas.config",
                    "org.apache.kafka.common.security.scram.ScramLoginModule required;");
        }
        broker.set(
                "listener.name.plaintext.oauthbearer.sasl.jaas.config",
                "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required"
                        + " unsecuredLoginStringClaim_sub=nobody;");
        broker.set("sasl.mechanism.inter.broker.protocol", "PLAIN");
        broker.set(
                "listener.name.plaintext.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=admin password=\"%s\""
                        .concat(" user_admin=\"%<s\" user_ada=\"%s\";")
                        .formatted(passwordOf(ADMIN), passwordOf(ADA)));
        broker.set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
        broker.set("super.users", "User:admin;User:ANONYMOUS");
        return broker;
    }

    /** Waits for a launched broker and its coordinators, and gives the side of its super user. */
    static Side ready(Broker broker) throws Exception {
        broker.awaitReady();
        Side side = Side.of(broker, ADMIN);
        try (Script s = script(side)) {
            byte[] salt = "salt".getBytes(UTF_8);
            byte[] salted =
                    new ScramFormatter(ScramMechanism.SCRAM_SHA_256).saltedPassword(passwordOf(ADA), salt, 4096);
            s.prepare(request(
                    ApiKeys.ALTER_USER_SCRAM_CREDENTIALS,
                    "upsertions: [{name: ?, mechanism: 1, iterations: 4096, salt: ?, saltedPassword: ?}]",
                    ADA,
                    salt,
                    salted));
            s.await(GroupAdminScenarios.findCoordinator(s, "any"), Reply::succeeded);
            s.await(OffsetScenarios.fetchOffsets(s, "any", s.offsetsTopic(), 0), Reply::succeeded);
            s.newProducerId();
            s.await(TransactionScenarios.findCoordinator(s, "any"), Reply::succeeded);
            Transactor.started(s, "any");
        }
        return side;
    }

    /** One that sends every API in its newest version. */
    static Script script(Side side) {
        return new Script(side, "setting.up", List.of(ApiKeys.API_VERSIONS), 0);
    }

    /** Makes a topic, a group with an offset, and a transactional id, all of this name. */
    static GuardedRequest.Names populate(Script admin, String name) {
        admin.prepare(TopicScenarios.create(TopicScenarios.topic(name, 1)));
        Topic topic = admin.awaitPartitions(name, 1);
        admin.await(OffsetScenarios.commit(name, topic, OffsetScenarios.offset(0, 0)), Reply::succeeded);
        admin.await(
                request(ApiKeys.INIT_PRODUCER_ID, "transactionalId: ?, transactionTimeoutMs: 60000", name),
                Reply::succeeded);
        return new GuardedRequest.Names(admin, topic, name, name);
    }

    /** Leaves Ada with these rights on resources of this name, and no others. */
    static void grantOnly(Script admin, List<Need> needs, String name) {
        admin.prepare(AclScenarios.delete(AclScenarios.filter("User:" + ADA)));
        if (!needs.isEmpty()) {
            admin.prepare(AclScenarios.create(
                    needs.stream().map(need -> need.acl(ADA, name)).toArray(Fields[]::new)));
        }
    }
}
