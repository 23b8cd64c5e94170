package dev.headrace.cli.acl;

import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.resource.PatternType;

/** One ACL as the verbs print it. */
record Shown(
        String principal,
        String permission,
        String operation,
        String type,
        String name,
        boolean prefixed,
        String host) {
    private static final Comparator<Shown> ORDER = Comparator.comparing(Shown::principal)
            .thenComparing(Shown::type)
            .thenComparing(Shown::name)
            .thenComparing(Shown::toString);

    static void print(Collection<AclBinding> acls, Terminal terminal, boolean json) {
        List<Shown> rows = acls.stream().map(Shown::of).sorted(ORDER).toList();
        if (json) {
            Json.print(terminal, rows);
            return;
        }
        var table = new Table("PRINCIPAL", "PERMISSION", "OPERATION", "TYPE", "NAME", "PATTERN", "HOST");
        for (Shown row : rows) {
            String pattern = row.prefixed ? "prefixed" : "literal";
            table.add(row.principal, row.permission, row.operation, row.type, row.name, pattern, row.host);
        }
        table.print(terminal);
    }

    private static Shown of(AclBinding acl) {
        return new Shown(
                acl.entry().principal(),
                Selection.word(acl.entry().permissionType()),
                Selection.word(acl.entry().operation()),
                Selection.word(acl.pattern().resourceType()),
                acl.pattern().name(),
                acl.pattern().patternType() == PatternType.PREFIXED,
                acl.entry().host());
    }
}
