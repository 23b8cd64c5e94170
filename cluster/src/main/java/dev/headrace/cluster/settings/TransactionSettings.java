package dev.headrace.cluster.settings;

import static dev.headrace.cluster.settings.Setting.ofInt;

import dev.headrace.cluster.settings.Setting.Effect;
import java.util.List;

/** The cluster-wide settings of transactions. */
public final class TransactionSettings {
    public static final Setting<Integer> MAX_TIMEOUT_MS = ofInt(
            "transaction.max.timeout.ms",
            900_000,
            1,
            Integer.MAX_VALUE,
            "The longest `transaction.timeout.ms` that a producer may ask for.");

    public static final Setting<Integer> ID_EXPIRATION_MS = ofInt(
            "transactional.id.expiration.ms",
            7 * 86_400_000,
            1,
            Integer.MAX_VALUE,
            "How long a transactional id is remembered after its last transaction.");

    public static final Setting<Integer> MAX_IDS_PER_PARTITION = ofInt(
            "transaction.state.log.max.ids.per.partition",
            100_000,
            1,
            Integer.MAX_VALUE,
            "The most transactional ids in one partition of the topic that holds them. A further one is refused.");

    public static final Setting<Integer> NUM_PARTITIONS = ofInt(
                    "transaction.state.log.num.partitions",
                    16,
                    1,
                    1000,
                    "The partitions of the internal topic that holds transactions.")
            .withEffect(Effect.FIXED_AT_FORMING);

    private TransactionSettings() {}

    static List<Setting<?>> all() {
        return List.of(MAX_TIMEOUT_MS, ID_EXPIRATION_MS, MAX_IDS_PER_PARTITION, NUM_PARTITIONS);
    }
}
