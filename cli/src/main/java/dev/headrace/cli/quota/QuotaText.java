package dev.headrace.cli.quota;

import dev.headrace.cli.terminal.Quantities;
import dev.headrace.cluster.quota.Quota;
import dev.headrace.cluster.quota.QuotaEntity;
import dev.headrace.protocol.Text;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Quotas as people read them. */
final class QuotaText {
    private QuotaText() {}

    static String of(QuotaEntity entity) {
        return entity.parts().entrySet().stream()
                .map(part -> part.getValue() == null
                        ? "the default " + part.getKey()
                        : part.getKey() + " " + Text.quote(part.getValue()))
                .collect(Collectors.joining(" with "));
    }

    static String rates(Quota quota) {
        return "produce " + rateOrNone(quota.produceBytesPerSecond()) + ", fetch "
                + rateOrNone(quota.fetchBytesPerSecond());
    }

    static @Nullable String cell(@Nullable String name) {
        return QuotaEntity.DEFAULT.equals(name) ? "<default>" : name;
    }

    static @Nullable String rate(@Nullable Long bytesPerSecond) {
        return bytesPerSecond == null ? null : Quantities.size(bytesPerSecond) + "/s";
    }

    private static String rateOrNone(@Nullable Long bytesPerSecond) {
        String rate = rate(bytesPerSecond);
        return rate == null ? "none" : rate;
    }
}
