package dev.headrace.cluster.raft;

import java.util.List;
import java.util.Timer;
import org.apache.ratis.util.MemoizedSupplier;
import org.apache.ratis.util.TimeoutTimer;

/** The threads that all of a JVM's Ratis servers share, and which Ratis offers no call to end. */
public final class RatisThreads {
    private RatisThreads() {}

    /** Only while no metadata log is open. The next one starts new timers. */
    public static void endTimers() {
        for (Object each : (List<?>) RatisRepairs.read(TimeoutTimer.getInstance(), "timers")) {
            var slot = (MemoizedSupplier<?>) each;
            if (slot.isInitialized()) {
                var timer = (Timer) slot.get();
                RatisRepairs.write(slot, "value", null);
                timer.cancel();
            }
        }
    }
}
