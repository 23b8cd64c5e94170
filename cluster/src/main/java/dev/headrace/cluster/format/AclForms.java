package dev.headrace.cluster.format;

import dev.headrace.cluster.acl.AclChecks;
import dev.headrace.cluster.command.AlterAcls;
import dev.headrace.protocol.Refusal;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** The stored forms of ACLs. Types and operations have their codes in Kafka's protocol. */
final class AclForms {
    static final List<Form<?>> ALL = List.of(new Form<>(
            1300,
            AlterAcls.class,
            (out, alter) -> out.list(alter.removed(), AclForms::write).list(alter.added(), AclForms::write),
            in -> new AlterAcls(in.list(AclForms::read), in.list(AclForms::read))));

    private AclForms() {}

    static void write(Encoder out, AclBinding acl) {
        ResourcePattern pattern = acl.pattern();
        AccessControlEntry entry = acl.entry();
        out.int32(pattern.resourceType().code()).string(pattern.name());
        out.int32(pattern.patternType().code());
        out.string(entry.principal()).string(entry.host());
        out.int32(entry.operation().code()).int32(entry.permissionType().code());
    }

    static AclBinding read(Decoder in) throws FormatException {
        try {
            var acl = new AclBinding(
                    new ResourcePattern(
                            ResourceType.fromCode((byte) in.int32()), in.string(), PatternType.fromCode((byte)
                                    in.int32())),
                    new AccessControlEntry(
                            in.string(),
                            in.string(),
                            AclOperation.fromCode((byte) in.int32()),
                            AclPermissionType.fromCode((byte) in.int32())));
            AclChecks.check(acl);
            return acl;
        } catch (IllegalArgumentException | Refusal e) {
            throw FormatException.newer("an ACL is of a kind that is unknown to this one");
        }
    }
}
