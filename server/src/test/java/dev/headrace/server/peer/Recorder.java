package dev.headrace.server.peer;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/** Keeps what happens to one link. */
final class Recorder implements Link.Listener {
    final CompletableFuture<Link> link = new CompletableFuture<Link>().orTimeout(1, MINUTES);
    final CompletableFuture<Link.End> end = new CompletableFuture<Link.End>().orTimeout(1, MINUTES);
    final BlockingQueue<byte[]> messages = new LinkedBlockingQueue<>();
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    volatile Hello peer;
    volatile String detail;

    @Override
    public void opened(Link opened, Hello hello) {
        threads.add(Thread.currentThread());
        peer = hello;
        link.complete(opened);
    }

    @Override
    public void received(ByteBuf message) {
        threads.add(Thread.currentThread());
        messages.add(ByteBufUtil.getBytes(message));
        message.release();
    }

    @Override
    public void closed(Link.End how, String why) {
        threads.add(Thread.currentThread());
        detail = why;
        end.complete(how);
    }
}
