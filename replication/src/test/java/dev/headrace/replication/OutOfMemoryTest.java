package dev.headrace.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.peer.Link;
import dev.headrace.replication.wire.Note;
import dev.headrace.replication.wire.Outbox;
import dev.headrace.storage.Log;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Direct memory can run out for a moment, and the process then goes on. */
class OutOfMemoryTest {
    private static final InvocationHandler EXHAUSTED = (proxy, method, arguments) -> {
        throw new OutOfMemoryError("Cannot reserve direct buffer memory");
    };

    private static <T> T fake(Class<T> type, InvocationHandler behaviour) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, behaviour));
    }

    @Test
    void aBatchThatCannotBeSentEndsTheLinkInsteadOfLeavingAGap() {
        List<String> calls = new ArrayList<>();
        Link link = fake(Link.class, (proxy, method, arguments) -> calls.add(method.getName()));
        ByteBuf batch = Unpooled.buffer();

        new Outbox(link, fake(ByteBufAllocator.class, EXHAUSTED), Outbox::flush).add(new Note.Records(1, 0, batch));

        assertThat(calls).containsExactly("close");
        assertThat(batch.refCnt()).isZero();
    }

    @Test
    void aReadForAFollowerStillReports() {
        assertThat(new SegmentRead(fake(Log.class, EXHAUSTED), 0, 1).run()).isNull();
    }
}
