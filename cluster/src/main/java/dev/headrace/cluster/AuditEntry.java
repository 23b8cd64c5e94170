package dev.headrace.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.Text;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who did or tried what, and when.
 *
 * @param atMs by the clock of the node that was asked; of the latest time, if it was refused several
 * @param refused null if the change was made
 */
public record AuditEntry(
        long atMs, Actor actor, Deed deed, @Nullable Refused refused) {
    private static final int FIXED_BYTES = 64;

    /**
     * Why a change was turned down, and how often in the same way.
     *
     * @param code as {@link dev.headrace.protocol.Refusal#code}
     */
    public record Refused(String code, String message, long count, long firstAtMs) {
        private static final int MAX_MESSAGE_BYTES = 512;

        public Refused {
            message = Text.cut(message, MAX_MESSAGE_BYTES);
        }
    }

    /** What refusals have in common that are counted as one. */
    public record Likeness(Actor actor, String action, String target, String code) {}

    public static AuditEntry done(long atMs, Actor actor, Deed deed) {
        return new AuditEntry(atMs, actor, deed, null);
    }

    public static AuditEntry refused(long atMs, Actor actor, Deed deed, String code, String message) {
        return new AuditEntry(atMs, actor, deed, new Refused(code, message, 1, atMs));
    }

    public Likeness likeness() {
        return new Likeness(actor, deed.action(), deed.target(), refused == null ? "" : refused.code());
    }

    /** This refusal, standing for an earlier one like it as well. */
    public AuditEntry counting(AuditEntry earlier) {
        if (refused == null || earlier.refused == null) {
            throw new IllegalArgumentException("Only refusals are counted together");
        }
        long count = refused.count() + earlier.refused.count();
        return new AuditEntry(
                atMs, actor, deed, new Refused(refused.code(), refused.message(), count, earlier.refused.firstAtMs()));
    }

    /** What it counts for against the log's limits. Every node and release must get the same. */
    int sizeBytes() {
        String why = refused == null ? "" : refused.code() + refused.message();
        return FIXED_BYTES
                + Stream.of(
                                actor.principal(),
                                actor.address(),
                                actor.client(),
                                deed.action(),
                                deed.target(),
                                deed.detail(),
                                why)
                        .mapToInt(text -> text.getBytes(UTF_8).length)
                        .sum();
    }
}
