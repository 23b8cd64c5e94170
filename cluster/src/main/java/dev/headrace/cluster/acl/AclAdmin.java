package dev.headrace.cluster.acl;

import dev.headrace.cluster.AclTable;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.AlterAcls;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;

/** Creates and deletes ACLs. What one call changes takes effect at once or not at all. Any thread may call it. */
public final class AclAdmin {
    public static final String ADD = "acl.add";
    public static final String DELETE = "acl.delete";

    /** An ACL that nothing enforces would only look like protection. */
    public static final Outcome DISABLED = new Outcome(
            Errors.SECURITY_DISABLED,
            "The cluster asks for no login, so it has no ACLs. Start a node with --admin-password-file");

    /** With their audit entries, so many of ordinary length fit in one Raft entry. */
    static final int MAX_ACLS_PER_CALL = 2_000;

    private static final Outcome TOO_MANY = new Outcome(
            Errors.POLICY_VIOLATION,
            "One request can create or delete at most " + MAX_ACLS_PER_CALL + " ACLs; split it up");

    /** What each filter matched, which is gone if the outcome is done. */
    public record Deletion(Outcome outcome, List<List<AclBinding>> matches) {}

    private AclAdmin() {}

    /** Gives an outcome for each, in order. As in Kafka, one that is invalid does not hold up the others. */
    public static CompletableFuture<List<Outcome>> create(List<AclBinding> acls, Auditor by) {
        Outcome whole = admit(acls.size(), by.image());
        if (!whole.isDone()) {
            return CompletableFuture.completedFuture(
                    Collections.nCopies(acls.size(), by.refused(new Deed(ADD, "", ""), whole)));
        }
        List<Outcome> checks = new ArrayList<>();
        List<AclBinding> valid = new ArrayList<>();
        for (AclBinding acl : acls) {
            try {
                AclChecks.check(acl);
                valid.add(acl);
                checks.add(Outcome.DONE);
            } catch (Refusal refusal) {
                checks.add(Outcome.of(by.refused(deed(ADD, acl), refusal)));
            }
        }
        return commit(ADD, valid, new AlterAcls(List.of(), valid), by)
                .thenApply(outcome -> checks.stream()
                        .map(check -> check.isDone() ? outcome : check)
                        .toList());
    }

    /** It takes as long as there are filters times ACLs, so it is not for an event loop. */
    public static CompletableFuture<Deletion> delete(List<AclBindingFilter> filters, Auditor by) {
        AclTable table = by.image().acls();
        Outcome whole = admit(filters.size(), by.image());
        List<List<AclBinding>> matches = new ArrayList<>();
        int count = 0;
        for (int i = 0; i < filters.size() && whole.isDone(); i++) {
            matches.add(table.matching(filters.get(i)).toList());
            count += matches.get(i).size();
            whole = admit(count, by.image());
        }
        if (!whole.isDone()) {
            return CompletableFuture.completedFuture(
                    new Deletion(by.refused(new Deed(DELETE, "", ""), whole), List.of()));
        }
        List<AclBinding> all = matches.stream().flatMap(List::stream).distinct().toList();
        return commit(DELETE, all, new AlterAcls(all, List.of()), by)
                .thenApply(outcome -> new Deletion(outcome, matches));
    }

    /** Such as {@code allow READ on prefixed topic 'orders' from 10.0.0.7}. */
    public static String describe(AclBinding acl) {
        ResourcePattern pattern = acl.pattern();
        String host = acl.entry().host();
        return acl.entry().permissionType().name().toLowerCase(Locale.ROOT) + " "
                + acl.entry().operation() + " on "
                + (pattern.patternType() == PatternType.PREFIXED ? "prefixed " : "")
                + Rights.words(pattern.resourceType(), pattern.name())
                + (host.equals(Hosts.WILDCARD) ? "" : " from " + host);
    }

    private static Outcome admit(int count, ClusterImage image) {
        if (!image.logins().required()) {
            return DISABLED;
        }
        return count > MAX_ACLS_PER_CALL ? TOO_MANY : Outcome.DONE;
    }

    private static CompletableFuture<Outcome> commit(
            String action, List<AclBinding> acls, AlterAcls command, Auditor by) {
        if (acls.isEmpty()) {
            return CompletableFuture.completedFuture(Outcome.DONE);
        }
        List<Deed> deeds = acls.stream()
                .map(acl -> deed(action, acl))
                .sorted(Comparator.comparing(Deed::target))
                .toList();
        return by.carryOut(Deed.merged(deeds), image -> command);
    }

    private static Deed deed(String action, AclBinding acl) {
        return new Deed(action, acl.entry().principal(), describe(acl));
    }
}
