package dev.headrace.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test class that let a buffer from an allocator become garbage without releasing it. */
public final class LeakCheck implements AfterAllCallback {
    private static final Queue<String> LEAKS = new ConcurrentLinkedQueue<>();

    static {
        ByteBufUtil.setLeakListener((type, records) -> LEAKS.add(records));
    }

    @Override
    public void afterAll(ExtensionContext context) throws InterruptedException {
        assertThat(takeLeaks()).as("leaked buffers").isEmpty();
    }

    static List<String> takeLeaks() throws InterruptedException {
        // References are enqueued in no order within a collection, so the second round proves the first complete.
        for (int round = 0; round < 2; round++) {
            var collected = new ReferenceQueue<Object>();
            var marker = new WeakReference<>(new Object(), collected);
            System.gc();
            assertThat(collected.remove(60_000)).isSameAs(marker);
        }
        // Netty reports leaks when it next tracks a buffer.
        UnpooledByteBufAllocator.DEFAULT.directBuffer(1).release();
        var leaks = new ArrayList<>(LEAKS);
        LEAKS.clear();
        return leaks;
    }
}
