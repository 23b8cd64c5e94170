package dev.headrace.systemtests.releases;

import dev.headrace.systemtests.fixtures.WireTopic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;

/** Puts something into each table of the metadata. It is done twice: for the snapshot, and for the log after it. */
record WrittenMetadata(Superuser user) {
    /** The era is part of every name. */
    void write(String era) throws Exception {
        topicsAndViews(era);
        access(era);
        controls(era);
    }

    private void topicsAndViews(String era) throws Exception {
        Admin admin = user.admin;
        admin.createTopics(List.of(
                        new NewTopic(era, 1, (short) 1).configs(Map.of("max.message.bytes", "5000")),
                        new NewTopic(era + "-deleted", 1, (short) 1)))
                .all()
                .get();
        admin.createPartitions(Map.of(era, NewPartitions.increaseTo(2))).all().get();
        set(user, ConfigResource.Type.TOPIC, era, "view.tag.header", "country");
        user.topic(era + "-deleted").append(0, WireTopic.batchOf("deleted"));
        admin.deleteTopics(List.of(era + "-deleted")).all().get();
        post("/views", "{'name': 'ERA-tags', 'source': 'ERA', 'tags': ['de', 'fr']}", era);
        post("/views", "{'name': 'ERA-where', 'source': 'ERA', 'where': 'value.amount > 100'}", era);
        post("/views", "{'name': 'ERA-dropped', 'source': 'ERA', 'tags': ['us']}", era);
        user.call("DELETE", "/views/" + era + "-dropped", "");
        post(
                "/cluster/settings",
                "{'set': {'" + (era.equals("early") ? "num.partitions" : "group.max.size") + "': '7'}}",
                era);
    }

    private void access(String era) throws Exception {
        user.call("PUT", "/users/" + era, "{'password': '" + era + "-password'}");
        post("/acls", """
                {'acls': [{'principal': 'User:ERA', 'host': '*', 'effect': 'allow', 'operation': 'read',
                           'resourceType': 'topic', 'resourceName': 'ERA-', 'prefixed': true},
                          {'principal': 'User:ERA', 'host': '10.0.0.0/8', 'effect': 'deny', 'operation': 'all',
                           'resourceType': 'group', 'resourceName': '*', 'prefixed': false}]}""", era);
        var quota = new ClientQuotaAlteration(
                new ClientQuotaEntity(Map.of("user", era, "client-id", "app")),
                List.of(
                        new ClientQuotaAlteration.Op("producer_byte_rate", 1e6),
                        new ClientQuotaAlteration.Op("consumer_byte_rate", 2e6)));
        user.admin.alterClientQuotas(List.of(quota)).all().get();
    }

    private void controls(String era) throws Exception {
        user.call("PUT", "/flow-rules/" + era, """
                {'scope': {'group': 'ERA', 'topic': 'ERA'},
                 'conditions': {'lagOverBytes': 1000, 'lagOverMs': 900000,
                                'window': {'from': '22:00', 'to': '06:00', 'zone': 'Europe/Berlin'}},
                 'effects': {'bytesPerSecond': 50000, 'pauseMs': 200, 'lowPriority': true}}""".replace("ERA", era));
        post("/groups/ERA/pause", "{'topics': ['ERA']}", era);
        post("/groups/ERA/policy", "{'allowedTopics': ['ERA'], 'allowedTags': ['de'], 'minMembers': 2}", era);
        set(user, ConfigResource.Type.GROUP, era, "consumer.session.timeout.ms", "50000");
    }

    private void post(String path, String body, String era) {
        user.call("POST", path.replace("ERA", era), body.replace("ERA", era));
    }

    static void set(Superuser user, ConfigResource.Type type, String name, String key, String value) throws Exception {
        var change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
        user.admin
                .incrementalAlterConfigs(Map.of(new ConfigResource(type, name), List.of(change)))
                .all()
                .get();
    }
}
