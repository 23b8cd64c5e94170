package dev.headrace.cluster.quota;

import static dev.headrace.cluster.quota.QuotaEntity.invalid;
import static java.util.stream.Collectors.joining;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.AlterQuota;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Text;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Changes quotas, given in the terms of AlterClientQuotas. */
public final class QuotaAdmin {
    public static final String ALTER = "quota.alter";

    /** Sets a key or, with null, removes it. */
    public record Edit(String key, @Nullable Double value) {}

    private QuotaAdmin() {}

    /** Makes all the edits or none. */
    public static CompletableFuture<Outcome> alter(Map<String, @Nullable String> entity, List<Edit> edits, Auditor by) {
        return by.carryOut(deed(entity, edits), image -> {
            Quota before = image.quotas().of(QuotaEntity.of(entity));
            return new AlterQuota(before, edited(before, edits));
        });
    }

    public static Deed deed(Map<String, @Nullable String> entity, List<Edit> edits) {
        String target = entity.entrySet().stream()
                .map(part -> part.getKey() + "=" + Objects.requireNonNullElse(part.getValue(), "<default>"))
                .sorted()
                .collect(joining(" "));
        return new Deed(ALTER, target, edits.stream().map(QuotaAdmin::told).collect(joining(", ")));
    }

    private static String told(Edit edit) {
        Double value = edit.value();
        return value == null ? "unset " + edit.key() : edit.key() + "=" + plain(value);
    }

    private static String plain(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value).stripTrailingZeros().toPlainString()
                : Double.toString(value);
    }

    private static Quota edited(Quota before, List<Edit> edits) {
        Quota quota = before;
        Set<String> seen = new HashSet<>();
        for (Edit edit : edits) {
            if (!seen.add(edit.key())) {
                throw invalid(Text.quote(edit.key()) + " is given twice; give it once");
            }
            Direction direction = Direction.withKey(edit.key());
            Double value = edit.value();
            if (direction != null) {
                quota = quota.with(direction, value == null ? null : rate(direction, value));
            } else if (value != null) {
                throw invalid("The quota " + Text.quote(edit.key()) + " is not enforced, so it cannot be set. Use "
                        + Direction.PRODUCE.key() + " or " + Direction.FETCH.key());
            }
        }
        return quota;
    }

    private static long rate(Direction direction, double value) {
        long whole = (long) value;
        if (whole < 1 || (double) whole != value) {
            throw invalid(direction.key() + " takes a whole number of bytes per second, at least 1, not " + value);
        }
        return whole;
    }
}
