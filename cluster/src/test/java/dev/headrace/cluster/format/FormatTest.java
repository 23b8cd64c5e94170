package dev.headrace.cluster.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.cluster.command.AddPartitions;
import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.cluster.command.AlterAcls;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.AlterFlowRule;
import dev.headrace.cluster.command.AlterGroup;
import dev.headrace.cluster.command.AlterQuota;
import dev.headrace.cluster.command.AlterTopicSettings;
import dev.headrace.cluster.command.AlterUser;
import dev.headrace.cluster.command.Audited;
import dev.headrace.cluster.command.CancelRemoval;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.CreateViews;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.command.DeleteViews;
import dev.headrace.cluster.command.DrainForDiskErrors;
import dev.headrace.cluster.command.DrainNode;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.command.GiveUpLeaderships;
import dev.headrace.cluster.command.HandOver;
import dev.headrace.cluster.command.HealNodes;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.MarkReturned;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.RecordAudit;
import dev.headrace.cluster.command.RecordLastSeen;
import dev.headrace.cluster.command.RecordSpace;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.cluster.command.RemoveNodes;
import dev.headrace.cluster.command.ReportDamage;
import dev.headrace.cluster.command.RequireLogins;
import dev.headrace.cluster.command.ResetAdmin;
import dev.headrace.cluster.command.ResumeNode;
import dev.headrace.cluster.command.RetireNode;
import dev.headrace.cluster.command.RotateTokenKey;
import dev.headrace.cluster.command.VacateLeaderships;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.TokenKey;
import dev.headrace.cluster.login.User;
import dev.headrace.cluster.quota.Quota;
import dev.headrace.cluster.quota.QuotaEntity;
import dev.headrace.protocol.PartitionId;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.junit.jupiter.api.Test;

class FormatTest {
    private static final Uuid KEPT = new Uuid(1, 2);
    private static final Uuid DELETED = new Uuid(3, 4);

    private static final View TAGGED =
            new View(new Uuid(8, 1), "tagged", KEPT, new ViewFilter.Tags("tag", Set.of("de", "fr")), "billing");
    private static final View LARGE =
            new View(new Uuid(8, 2), "large", KEPT, new ViewFilter.Where("value.n > 1"), null);
    private static final View GONE = new View(new Uuid(8, 3), "gone", KEPT, LARGE.filter(), null);
    private static final GroupControls BILLING = new GroupControls(
            "billing",
            Map.of("consumer.session.timeout.ms", "50000"),
            new GroupControls.Policy(Set.of("kept", "later"), Set.of("de", "fr"), 2),
            new GroupControls.Pause(false, Set.of("kept")));

    private static final FlowRule NIGHTLY = new FlowRule(
            "nightly",
            true,
            new FlowRule.Scope("billing", "User:ada", "tool", "kept"),
            new FlowRule.Conditions(1L, 2L, new FlowRule.Window("22:00", "06:00", "Europe/Berlin")),
            new FlowRule.Effects(3L, 4L, new FlowRule.IdlePause(5, 6), true));

    private static final Quota QUOTA = new Quota(new QuotaEntity("ada", QuotaEntity.DEFAULT), 1_000L, 2_000L);
    private static final Quota CLIENT_QUOTA = new Quota(new QuotaEntity(null, "app"), null, 3_000L);
    private static final FlowRule BARE =
            new FlowRule("nightly", false, FlowRule.Scope.CLUSTER, FlowRule.Conditions.ALWAYS, FlowRule.Effects.NONE);

    private static final Credential SHA_256 =
            new Credential(ScramMechanism.SCRAM_SHA_256, 4096, secret(1), secret(2), secret(3));
    private static final Credential SHA_512 =
            new Credential(ScramMechanism.SCRAM_SHA_512, 8192, secret(4), secret(5), secret(6));
    private static final AclBinding READERS = new AclBinding(
            new ResourcePattern(ResourceType.TOPIC, "k", PatternType.PREFIXED),
            new AccessControlEntry("User:*", "*", AclOperation.READ, AclPermissionType.ALLOW));
    private static final AclBinding LOCKED_OUT = new AclBinding(
            new ResourcePattern(ResourceType.GROUP, "*", PatternType.LITERAL),
            new AccessControlEntry("User:ada", "10.0.0.0/8", AclOperation.ALL, AclPermissionType.DENY));
    private static final User ADMIN = new User("admin", new Uuid(12, 3), List.of(SHA_512));

    static final List<Command<?>> HISTORY = List.of(
            new FormCluster(
                    "id",
                    "näme",
                    1,
                    Map.of("num.partitions", "2"),
                    List.of(node(1, 0, null), node(2, 0, null)),
                    List.of(new NewTopic(new Uuid(5, 6), "__internal", true, true, Map.of(), List.of(List.of(1, 2))))),
            new RegisterNode(node(1, 1, "rack"), true),
            new CreateTopics(
                    List.of(
                            new NewTopic(
                                    KEPT, "kept", false, true, Map.of("retention.ms", "1"), List.of(List.of(1, 2))),
                            new NewTopic(DELETED, "deleted", false, false, Map.of(), List.of(List.of(2)))),
                    100),
            new AddPartitions(KEPT, 1, List.of(List.of(2, 1)), 100),
            new AlterTopicSettings(KEPT, Map.of("retention.ms", "1"), Map.of("min.insync.replicas", "2")),
            new AlterClusterSettings(Map.of("num.partitions", "2"), Map.of("num.partitions", "3")),
            new DeleteTopics(List.of(DELETED)),
            new CreateViews(List.of(TAGGED, LARGE, GONE), 100),
            new DeleteViews(List.of(GONE.id())),
            new AlterGroup(GroupControls.none("billing"), BILLING),
            new AlterFlowRule("nightly", null, BARE),
            new AlterFlowRule("nightly", BARE, NIGHTLY),
            new AlterQuota(Quota.none(QUOTA.entity()), QUOTA),
            new AlterQuota(Quota.none(CLIENT_QUOTA.entity()), CLIENT_QUOTA),
            new RequireLogins(new User("admin", new Uuid(12, 1), List.of(SHA_256, SHA_512)), secret(7)),
            new AlterUser("ada", new Uuid(12, 2), List.of(SHA_256), List.of(), secret(8)),
            new AlterUser("ada", new Uuid(12, 4), List.of(SHA_512), List.of(ScramMechanism.SCRAM_SHA_256), secret(9)),
            new ResetAdmin(ADMIN),
            new AlterAcls(List.of(), List.of(READERS, LOCKED_OUT)),
            new AlterAcls(List.of(READERS), List.of()),
            new RotateTokenKey(new TokenKey(1, secret(10), 1400), true),
            new RotateTokenKey(new TokenKey(2, secret(11), 1401), false),
            new ChangeInSync(List.of(new ChangeInSync.Change(
                    new PartitionId(KEPT, 0), 0, 1, List.of(1, 2), List.of(new NodeEpoch(2, 0))))),
            new HandOver(List.of(new HandOver.Led(new PartitionId(KEPT, 1), 0, 1))),
            new MarkDead(2, 0),
            new MarkReturned(2, 1),
            new RegisterNode(node(1, 1, "rack").startedAt(2, 1234), false),
            new ReportDamage(2, 0, List.of(new PartitionId(KEPT, 0))),
            new ElectLeaders(List.of(new ElectLeaders.Election(
                    new PartitionId(KEPT, 0), 5, ElectLeaders.Basis.COMPARED, 1, List.of(new NodeEpoch(1, 2))))),
            new MoveReplicas(
                    List.of(new MoveReplicas.Move(new PartitionId(new Uuid(5, 6), 0), -1, List.of(2), 1, true))),
            new GiveUpLeaderships(1, 2),
            new DrainNode(1),
            new ResumeNode(1),
            new DrainForDiskErrors(1, 2, 3),
            new VacateLeaderships(1),
            new RemoveNodes(List.of(1), 1),
            new RetireNode(new NodeEpoch(1, 3), 5000),
            new CancelRemoval(List.of(1)),
            new RecordSpace(1, true),
            new MarkDead(1, 3),
            new RecordLastSeen(new NodeEpoch(1, 4), 6000),
            new HealNodes(List.of(new NodeEpoch(1, 4)), true),
            new ForgetNodes(List.of(new NodeEpoch(1, 4)), 7000, false, true),
            new Audited<>(
                    new Uuid(7, 1),
                    1234,
                    new Actor("User:ada", "::1", "tool"),
                    List.of(new Deed("cluster.reserve", "ids", "1000")),
                    new AllocateProducerIds(1000)),
            new RecordAudit(
                    new Uuid(7, 2),
                    List.of(
                            AuditEntry.done(1235, Actor.SYSTEM, new Deed("topic.trim", "kept", "", true)),
                            AuditEntry.refused(
                                    1236, Actor.SYSTEM, new Deed("topic.create", "kept", ""), "NO", "Why"))));

    private static Secret secret(int value) {
        return new Secret(new byte[] {(byte) value});
    }

    static ClusterNode node(int id, long epoch, String rack) {
        var addresses = new NodeAddresses(
                Map.of("default", new Endpoint("a", 1), "outside", new Endpoint("b", 2)),
                new Endpoint("c", 3),
                new Endpoint("d", 4));
        return new ClusterNode(id, epoch, new Uuid(9, id), rack, addresses, new FormatLevels(1, 2));
    }

    private static ClusterImage replayed() {
        ClusterImage image = ClusterImage.EMPTY;
        for (Command<?> command : HISTORY) {
            image = command.applyTo(image).image();
        }
        return image;
    }

    /** The file holds the history's commands, then its snapshot. Directories in use depend on it, so once a release has it, it never changes. What this code writes is left in the build directory for comparison. */
    @Test
    void versionOneIsWrittenReadAndAppliedAsItAlwaysWas() throws IOException {
        Files.write(
                Path.of("target", "version-1.hex"),
                Stream.concat(HISTORY.stream().map(CommandFormat::encode), Stream.of(ImageFormat.encode(replayed())))
                        .map(HexFormat.of()::formatHex)
                        .toList());
        List<byte[]> stored;
        try (var in = FormatTest.class.getResourceAsStream("version-1.hex")) {
            stored = new String(in.readAllBytes(), StandardCharsets.US_ASCII)
                    .lines()
                    .map(HexFormat.of()::parseHex)
                    .toList();
        }

        for (int i = 0; i < HISTORY.size(); i++) {
            assertThat(CommandFormat.decode(stored.get(i))).isEqualTo(HISTORY.get(i));
            assertThat(CommandFormat.encode(HISTORY.get(i))).isEqualTo(stored.get(i));
        }
        assertThat(ImageFormat.encode(replayed())).isEqualTo(stored.get(HISTORY.size()));
    }

    @Test
    void aSnapshotHoldsTheWholeImage() throws IOException {
        ClusterImage image = replayed();

        ClusterImage read = ImageFormat.decode(ImageFormat.encode(image));

        assertThat(List.of(read.clusterId(), read.clusterName())).containsExactly("id", "näme");
        assertThat(read.nodes()).containsExactlyElementsOf(image.nodes());
        assertThat(read.topics()).containsExactlyElementsOf(image.topics());
        assertThat(read.groups().all()).containsExactly(BILLING);
        assertThat(read.groups().paused()).containsExactly(BILLING);
        assertThat(read.views().all()).containsExactly(LARGE, TAGGED);
        assertThat(read.deletedTopicIds()).containsExactly(DELETED, GONE.id());
        assertThat(read.settings().given()).isEqualTo(Map.of("num.partitions", "3"));
        assertThat(read.audit().entries()).hasSize(3).isEqualTo(image.audit().entries());
        assertThat(read.audit().commandIds()).containsExactly(new Uuid(7, 1), new Uuid(7, 2));
        assertThat(read.flowRules().all()).containsExactly(NIGHTLY);
        assertThat(read.acls().all()).containsExactly(LOCKED_OUT);
        assertThat(read.quotas().all()).containsExactly(QUOTA, CLIENT_QUOTA);
        assertThat(read.logins().tokenKeys())
                .containsExactly(new TokenKey(2, secret(11), 1401), new TokenKey(1, secret(10), 1400));
        assertThat(read.logins().required()).isTrue();
        assertThat(read.logins().decoyKey()).isEqualTo(secret(7));
        assertThat(read.logins().users()).containsExactly(new User("ada", new Uuid(12, 2), List.of(SHA_512)), ADMIN);
        assertThat(read.nextProducerId()).isEqualTo(1000);
    }

    @Test
    void everyChangedOrMissingByteIsReportedAsDamage() {
        byte[] whole = ImageFormat.encode(replayed());
        for (int i = 0; i < whole.length; i++) {
            byte[] flipped = whole.clone();
            flipped[i] ^= 4;
            byte[] cut = Arrays.copyOf(whole, i);

            assertThatThrownBy(() -> ImageFormat.decode(flipped)).hasMessageContaining("damaged");
            assertThatThrownBy(() -> ImageFormat.decode(cut)).hasMessageContaining("damaged");
        }
    }

    @Test
    void aValueThatItsTypeRefusesIsReportedAsDamage() {
        byte[] noCredential = new Encoder(1, 1).string("ada").finish();

        assertThatThrownBy(
                        () -> Decoder.decode(noCredential, 1, 1, in -> new User(in.string(), Uuid.ONE_UUID, List.of())))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("impossible value");
    }

    @Test
    void aNewerVersionCommandOrLevelIsRefusedAsSuch() {
        int commandMagic = 0x4852434d;

        assertThatThrownBy(() -> CommandFormat.decode(new Encoder(commandMagic, 2).finish()))
                .hasMessageContaining("newer release");
        assertThatThrownBy(() -> CommandFormat.decode(
                        new Encoder(commandMagic, 1).int32(999).finish()))
                .hasMessageContaining("newer release");
        assertThatThrownBy(() -> ImageFormat.decode(ImageFormat.encode(ClusterImage.unpopulated("id", "name", 2))))
                .hasMessageContaining("format level 2");
    }
}
