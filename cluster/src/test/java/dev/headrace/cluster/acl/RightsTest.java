package dev.headrace.cluster.acl;

import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;
import static org.apache.kafka.common.acl.AclPermissionType.DENY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.AclTable;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.command.AlterAcls;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.settings.ClusterSettings;
import io.netty.util.NetUtil;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;

class RightsTest {
    private static final String ADA = "User:ada";
    private static final ClusterImage OPEN = ClusterImage.unpopulated("id", "name", 1);

    private ClusterImage image = OPEN.withLogins(Logins.NONE.asRequired());

    /** A name that ends in three dots is a prefix. */
    private static AclBinding acl(
            String principal, AclPermissionType type, AclOperation operation, String topic, String host) {
        var pattern = topic.endsWith("...")
                ? new ResourcePattern(ResourceType.TOPIC, topic.replace("...", ""), PatternType.PREFIXED)
                : new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL);
        return new AclBinding(pattern, new AccessControlEntry(principal, host, operation, type));
    }

    private void add(String principal, AclPermissionType type, AclOperation operation, String topic) {
        add(acl(principal, type, operation, topic, "*"));
    }

    private void add(AclBinding acl) {
        image = new AlterAcls(List.of(), List.of(acl)).applyTo(image).image();
    }

    private Rights of(String principal) {
        return of(principal, "10.1.2.3");
    }

    private Rights of(String principal, String host) {
        return Rights.of(image, principal, NetUtil.createByteArrayFromIpAddressString(host));
    }

    private List<String> readable(String... topics) {
        return Stream.of(topics).filter(topic -> of(ADA).onTopic(READ, topic)).toList();
    }

    @Test
    void nothingIsAllowedOnceLoginsAreOnAndEverythingBefore() {
        assertThat(of(ADA).onTopic(DESCRIBE, "orders")).isFalse();
        image = OPEN;
        assertThat(of("User:ANONYMOUS").isUnlimited()).isTrue();
    }

    @Test
    void aNameIsLiteralOrAPrefixOrTheWildcard() {
        add(ADA, ALLOW, READ, "orders");
        add(ADA, ALLOW, READ, "eu...");
        add(ADA, ALLOW, READ, "us-east...");
        add(ADA, ALLOW, READ, "*...");
        assertThat(readable("orders", "orders2", "order", "e", "eu", "eu-1", "us-", "us-east-1"))
                .containsExactly("orders", "eu", "eu-1", "us-east-1");
        assertThat(of(ADA).onGroup(READ, "orders")).isFalse();
        assertThat(of("User:adam").onTopic(READ, "orders")).isFalse();

        add(ADA, ALLOW, READ, "*");
        assertThat(readable("anything")).hasSize(1);
    }

    @Test
    void aDenialWinsHoweverBroadItIs() {
        add(ADA, ALLOW, ALL, "pay-roll");
        add("User:*", ALLOW, READ, "*");
        add("User:*", DENY, READ, "pay...");
        add(ADA, DENY, ALL, "secret");

        assertThat(readable("pay-roll", "secret", "other")).containsExactly("other");
        assertThat(of(ADA).onTopic(WRITE, "pay-roll")).isTrue();
    }

    @Test
    void onlyWhatAllowsImpliesDescribing() {
        add(ADA, ALLOW, WRITE, "a");
        add(ADA, DENY, READ, "a");
        add(ADA, ALLOW, ALTER_CONFIGS, "b");

        assertThat(Stream.of(AclOperation.values()).filter(each -> of(ADA).onTopic(each, "a")))
                .containsExactly(WRITE, DESCRIBE);
        assertThat(Stream.of(AclOperation.values()).filter(each -> of(ADA).onTopic(each, "b")))
                .containsExactly(DESCRIBE_CONFIGS, ALTER_CONFIGS);
    }

    @Test
    void aHostIsAnAddressInAnySpellingOrANetwork() {
        add(acl(ADA, ALLOW, READ, "t", "10.1.0.0/20"));
        add(acl(ADA, DENY, READ, "t", "10.1.0.7"));
        add(acl(ADA, ALLOW, READ, "t", "0:0:0:0:0:0:0:1"));

        assertThat(Stream.of("10.1.15.255", "10.1.16.0", "10.1.0.7", "::1", "::2", "a01::")
                        .filter(host -> of(ADA, host).onTopic(READ, "t")))
                .containsExactly("10.1.15.255", "::1");
    }

    @Test
    void anAclThatCouldNeverMatchIsRefused() {
        for (String host : List.of("", "db.example", "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/8/8", "::ffff:10.0.0.1")) {
            assertThatThrownBy(() -> AclChecks.check(acl(ADA, DENY, READ, "t", host)))
                    .hasMessageContaining("is no address");
        }
        assertThatThrownBy(() -> AclChecks.check(acl("ada", DENY, READ, "t", "*")))
                .hasMessageContaining("User:ada");
        for (String principal : List.of("user:ada", "Group:ops", "system:serviceaccount:shop:billing")) {
            assertThatThrownBy(() -> AclChecks.check(acl(principal, DENY, READ, "t", "*")))
                    .hasMessageContaining("would match nobody");
            assertThatThrownBy(() -> ClusterSettings.SUPER_USERS.parse("User:bob;" + principal))
                    .hasMessageContaining("User:ada");
        }
        for (String topic : List.of("pay*", "a,b", "orders ")) {
            assertThatThrownBy(() -> AclChecks.check(acl(ADA, DENY, READ, topic, "*")))
                    .hasMessageContaining("would match no topic");
        }
    }

    @Test
    void superUsersCannotBeDeniedAndTheAnonymousCannotBeAllowed() {
        add("User:*", DENY, WRITE, "*");
        add("User:*", ALLOW, READ, "*");
        add("User:ANONYMOUS", ALLOW, READ, "*");
        image = image.withSettings(Map.of("super.users", "User:CN=ops,O=x; User:ANONYMOUS"));

        assertThat(of("User:admin").onTopic(WRITE, "t")).isTrue();
        assertThat(of("User:CN=ops,O=x").onTopic(WRITE, "t")).isTrue();
        assertThat(of("User:CN=ops").onTopic(WRITE, "t")).isFalse();
        assertThat(of("User:ANONYMOUS").onTopic(READ, "t")).isFalse();
    }

    @Test
    void someTopicIsWritableUnlessDenialsCoverAllThatIsAllowed() {
        add(ADA, ALLOW, WRITE, "eu-west...");
        add(ADA, DENY, WRITE, "eu-west");
        assertThat(of(ADA).onSomeTopic(WRITE)).isTrue();

        add("User:*", DENY, ALL, "eu...");
        assertThat(of(ADA).onSomeTopic(WRITE)).isFalse();
    }

    @Test
    void aChangeThatWouldOverfillTheTableChangesNothing() {
        List<AclBinding> full = IntStream.range(0, AclTable.MAX_ACLS - 1)
                .mapToObj(i -> acl("User:" + i % 100, ALLOW, READ, "t" + i, "*"))
                .toList();
        image = image.withAcls(AclTable.EMPTY.with(full));
        List<AclBinding> two = List.of(acl(ADA, ALLOW, READ, "*", "*"), acl(ADA, DENY, READ, "secret", "*"));

        var refused = new AlterAcls(List.of(), two).applyTo(image);

        assertThat(refused.reply().error()).isEqualTo(Errors.POLICY_VIOLATION);
        assertThat(refused.image()).isSameAs(image);
        assertThat(new AlterAcls(full.subList(0, 1), two)
                        .applyTo(image)
                        .image()
                        .acls()
                        .size())
                .isEqualTo(AclTable.MAX_ACLS);
    }
}
