package dev.headrace.cluster;

import dev.headrace.cluster.acl.Grants;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;

/** The cluster's ACLs. Immutable, and the same object until one of them changes. */
public final class AclTable {
    /** Commands depend on both, so they never change. */
    public static final int MAX_ACLS = 50_000;

    public static final int MAX_CHARS = 8_000_000;

    public static final AclTable EMPTY = new AclTable(SharedTree.empty(), 0, 0);

    private final SharedTree<String, Grants> byPrincipal;
    private final int size;
    private final long chars;

    private AclTable(SharedTree<String, Grants> byPrincipal, int size, long chars) {
        this.byPrincipal = byPrincipal;
        this.size = size;
        this.chars = chars;
    }

    /** By principal, then by resource. */
    public List<AclBinding> all() {
        return matching(AclBindingFilter.ANY).toList();
    }

    /** In the same order. */
    public Stream<AclBinding> matching(AclBindingFilter filter) {
        String principal = filter.entryFilter().principal();
        return (principal == null ? byPrincipal.values().stream() : Stream.of(of(principal)))
                .flatMap(grants -> grants.all().stream())
                .filter(filter::matches);
    }

    /** Those that name exactly this principal. */
    public Grants of(String principal) {
        Grants grants = byPrincipal.get(principal);
        return grants == null ? Grants.NONE : grants;
    }

    public boolean has(AclBinding acl) {
        return of(acl.entry().principal()).has(acl);
    }

    public int size() {
        return size;
    }

    /** Of the names, principals and hosts of all its entries. */
    public long chars() {
        return chars;
    }

    public static int charsOf(AclBinding acl) {
        return acl.pattern().name().length()
                + acl.entry().principal().length()
                + acl.entry().host().length();
    }

    public AclTable with(Collection<AclBinding> added) {
        return edited(added.stream().filter(acl -> !has(acl)), Set::addAll);
    }

    public AclTable without(Collection<AclBinding> removed) {
        return edited(removed.stream().filter(this::has), Set::removeAll);
    }

    private AclTable edited(Stream<AclBinding> changes, BiConsumer<Set<AclBinding>, Set<AclBinding>> edit) {
        Map<String, Set<AclBinding>> grouped =
                changes.collect(Collectors.groupingBy(acl -> acl.entry().principal(), Collectors.toSet()));
        AclTable table = this;
        for (Map.Entry<String, Set<AclBinding>> each : grouped.entrySet()) {
            Set<AclBinding> acls = new HashSet<>(of(each.getKey()).all());
            edit.accept(acls, each.getValue());
            table = table.replacing(each.getKey(), acls);
        }
        return table;
    }

    private AclTable replacing(String principal, Set<AclBinding> after) {
        List<AclBinding> before = of(principal).all();
        return new AclTable(
                after.isEmpty() ? byPrincipal.without(principal) : byPrincipal.with(principal, new Grants(after)),
                size - before.size() + after.size(),
                chars - charsOfAll(before) + charsOfAll(after));
    }

    private static long charsOfAll(Collection<AclBinding> acls) {
        return acls.stream().mapToLong(AclTable::charsOf).sum();
    }
}
