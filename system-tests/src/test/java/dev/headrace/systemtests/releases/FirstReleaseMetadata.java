package dev.headrace.systemtests.releases;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.systemtests.harness.Broker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;

/** What the metadata of release 0.1.0 holds. Whatever is called early is in its snapshot, and late in its Raft log. */
record FirstReleaseMetadata(Superuser user) {
    private static final List<String> ERAS = List.of("early", "late");

    void check(Broker node, Path beside) throws Exception {
        nodes();
        topics();
        views();
        logins(node, beside);
        rights();
        controls();
        audit();
    }

    private void nodes() {
        user.expect("/cluster", """
                {'name': 'fixture', 'answeredBy': 2, 'controller': 2,
                 'nodes': [{'id': 2, 'voter': true, 'standing': 'in-service'}]}""");
        // A node that the cluster does not remember would be unknown.
        user.expect("/nodes/1/removal", "{'gone': true}");
        user.expect("/nodes/4/removal", "{'gone': true}");
        user.call("POST", "/nodes/forget", "{'nodes': ['3'], 'dryRun': true}");
        assertThat(user.get("/cluster/settings").path("settings"))
                .map(setting -> words(setting, "name", "value", "source"))
                .contains("log.retention.ms -1 cluster", "num.partitions 7 cluster", "group.max.size 7 cluster");
    }

    private void topics() throws Exception {
        assertThat(user.admin.listTopics().names().get())
                .containsExactlyInAnyOrder(
                        "aborted",
                        "codecs",
                        "compacted",
                        "early",
                        "early-tags",
                        "early-where",
                        "epochs",
                        "eu",
                        "idempotent",
                        "jobs",
                        "journal",
                        "large",
                        "late",
                        "late-tags",
                        "late-where",
                        "orders",
                        "page-cache",
                        "transfers",
                        "trimmed");
        assertThat(user.admin.describeTopics(ERAS).allTopicNames().get().values())
                .allSatisfy(topic -> assertThat(topic.partitions()).hasSize(2));
        for (String era : ERAS) {
            assertThat(settingsOf(era)).containsExactly("max.message.bytes=5000", "view.tag.header=country");
        }
        assertThat(settingsOf("page-cache")).containsExactly("durability=page-cache");
        assertThat(settingsOf("compacted")).contains("cleanup.policy=compact");
    }

    private List<String> settingsOf(String topic) throws Exception {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return user.admin.describeConfigs(List.of(resource)).all().get().get(resource).entries().stream()
                .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .map(entry -> entry.name() + "=" + entry.value())
                .sorted()
                .toList();
    }

    private void views() {
        for (String era : ERAS) {
            user.expect("/views?source=" + era, """
                    {'views': [{'name': 'ERA-tags', 'tags': ['de', 'fr'], 'tagHeader': 'country'},
                               {'name': 'ERA-where', 'where': 'value.amount > 100'}]}""".replace("ERA", era));
        }
        user.expect("/views?source=jobs", "{'views': [{'group': 'claimed', 'tags': ['de']}]}");
    }

    private void logins(Broker node, Path beside) throws Exception {
        user.expect(
                "/users",
                "{'loginsRequired': true, 'users': [{'name': 'admin'}, {'name': 'early'}, {'name': 'late'}]}");
        for (var login :
                Map.of("early", "SCRAM-SHA-256", "late", "SCRAM-SHA-512").entrySet()) {
            String era = login.getKey();
            try (Admin admin = Admin.create(Superuser.login(node, login.getValue(), era, era + "-password"))) {
                assertThat(admin.listTopics().names().get()).containsExactlyInAnyOrder(era + "-tags", era + "-where");
            }
        }
        assertThat(user.whoIs(Files.readString(beside.resolve("token"))).body()).contains("User:admin");
        assertThat(user.whoIs(Files.readString(beside.resolve("revoked-token"))).statusCode())
                .isEqualTo(401);
    }

    private void rights() throws Exception {
        assertThat(user.get("/acls").path("acls"))
                .map(acl -> words(
                        acl, "principal", "host", "effect", "operation", "resourceType", "resourceName", "prefixed"))
                .containsExactlyInAnyOrder(
                        "User:early * allow read topic early- true",
                        "User:early 10.0.0.0/8 deny all group * false",
                        "User:late * allow read topic late- true",
                        "User:late 10.0.0.0/8 deny all group * false");
        var rates = Map.of("producer_byte_rate", 1e6, "consumer_byte_rate", 2e6);
        assertThat(user.admin
                        .describeClientQuotas(ClientQuotaFilter.all())
                        .entities()
                        .get())
                .isEqualTo(Map.of(
                        new ClientQuotaEntity(Map.of("user", "early", "client-id", "app")), rates,
                        new ClientQuotaEntity(Map.of("user", "late", "client-id", "app")), rates));
    }

    private void controls() {
        String rule = """
                {'rule': {'name': 'ERA', 'enabled': true, 'scope': {'group': 'ERA', 'topic': 'ERA'},
                          'conditions': {'lagOverBytes': 1000, 'lagOverMs': 900000,
                                         'window': {'from': '22:00', 'to': '06:00', 'zone': 'Europe/Berlin'}},
                          'effects': {'bytesPerSecond': 50000, 'pauseMs': 200, 'lowPriority': true}}}""";
        user.expect(
                "/flow-rules", "{'rules': [" + rule.replace("ERA", "early") + "," + rule.replace("ERA", "late") + "]}");
        for (String era : ERAS) {
            user.expect("/groups/" + era, """
                    {'summary': {'pause': {'wholeGroup': false, 'topics': ['ERA']},
                                 'policy': {'allowedTopics': ['ERA'], 'allowedTags': ['de'], 'minMembers': 2},
                                 'settings': {'consumer.session.timeout.ms': '50000'}}}""".replace("ERA", era));
        }
    }

    private void audit() {
        assertThat(user.get("/audit?limit=1000").path("entries"))
                .map(entry -> words(entry, "principal", "action", "target", "result"))
                .contains(
                        "User:admin node.remove node 1 done",
                        "User:admin topic.delete early-deleted done",
                        "User:admin topic.delete-records trimmed done",
                        "Local:operator user.reset-admin admin done",
                        "User:admin node.forget node 3 done",
                        "User:admin flow.set late done");
    }

    private static String words(JsonNode object, String... fields) {
        return Stream.of(fields).map(field -> object.path(field).asText()).collect(Collectors.joining(" "));
    }
}
