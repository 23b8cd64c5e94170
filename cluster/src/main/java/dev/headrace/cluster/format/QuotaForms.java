package dev.headrace.cluster.format;

import dev.headrace.cluster.command.AlterQuota;
import dev.headrace.cluster.quota.Quota;
import dev.headrace.cluster.quota.QuotaEntity;
import dev.headrace.cluster.quota.Quotas;
import java.util.List;

/** The stored forms of quotas. */
final class QuotaForms {
    static final List<Form<?>> ALL = List.of(new Form<>(
            1500,
            AlterQuota.class,
            (out, alter) -> {
                write(out, alter.before());
                write(out, alter.after());
            },
            in -> new AlterQuota(read(in), read(in))));

    private QuotaForms() {}

    static void writeAll(Encoder out, Quotas quotas) {
        out.list(quotas.all(), QuotaForms::write);
    }

    static Quotas readAll(Decoder in) throws FormatException {
        Quotas quotas = Quotas.NONE;
        for (Quota quota : in.list(QuotaForms::read)) {
            quotas = quotas.with(quota);
        }
        return quotas;
    }

    private static void write(Encoder out, Quota quota) {
        out.optional(quota.entity().user(), Encoder::string)
                .optional(quota.entity().clientId(), Encoder::string)
                .optional(quota.produceBytesPerSecond(), Encoder::int64)
                .optional(quota.fetchBytesPerSecond(), Encoder::int64);
    }

    private static Quota read(Decoder in) throws FormatException {
        return new Quota(
                new QuotaEntity(in.optional(Decoder::string), in.optional(Decoder::string)),
                in.optional(Decoder::int64),
                in.optional(Decoder::int64));
    }
}
