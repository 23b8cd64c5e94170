package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.group.Sessions;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.Refusal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The requests that changed the group, while they wait for its new assignment. That usually takes a millisecond, and
 * saves the member a round. The wait is short, since the member's commits queue behind it on its connection.
 */
final class Waiters {
    static final int MAX_WAIT_MS = 250;

    /** The rest of a request, which ends in exactly one of two ways. */
    record Rest(Runnable proceed, Consumer<Refusal> refuse) {}

    private record Waiter(int groupEpoch, Rest rest) {}

    private final Effects<?> effects;
    private final Sessions deadlines;
    private final Map<String, Waiter> byMember = new LinkedHashMap<>();

    Waiters(Effects<?> effects) {
        this.effects = effects;
        this.deadlines = new Sessions(effects, this::release);
    }

    /** The member must have no other request waiting. */
    void add(String memberId, int groupEpoch, Rest rest) {
        byMember.put(memberId, new Waiter(groupEpoch, rest));
        deadlines.renew(memberId, MAX_WAIT_MS);
    }

    /** Each goes on in a decision of its own, as together they may write more than one can. */
    void releaseUpTo(int assignmentEpoch) {
        byMember.forEach((memberId, waiter) -> {
            if (waiter.groupEpoch() <= assignmentEpoch) {
                effects.post(() -> release(memberId));
            }
        });
    }

    void refuse(String memberId, Supplier<Refusal> reason) {
        Waiter waiter = take(memberId);
        if (waiter != null) {
            waiter.rest().refuse().accept(reason.get());
        }
    }

    boolean isEmpty() {
        return byMember.isEmpty();
    }

    private void release(String memberId) {
        Waiter waiter = take(memberId);
        if (waiter != null) {
            waiter.rest().proceed().run();
        }
    }

    private @Nullable Waiter take(String memberId) {
        deadlines.remove(memberId);
        return byMember.remove(memberId);
    }
}
