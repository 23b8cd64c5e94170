package dev.headrace.systemtests.harness;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import javax.net.SocketFactory;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.ObjectSerializationCache;

/**
 * One blocking connection that sends exactly what it is given: no version negotiation, no retries, no checks. To
 * pipeline, {@link #send} several requests and then {@link #receive} each in order. For one thread at a time.
 */
public final class WireClient implements AutoCloseable {
    private static final int MAX_REPLY_BYTES = 256 << 20;

    /** What is needed to read the reply to a request. */
    public record Sent(ApiKeys api, short version, int correlationId) {}

    /** The broker closed or reset the connection. */
    public static final class ClosedException extends RuntimeException {
        ClosedException(IOException cause) {
            super("The broker closed the connection", cause);
        }
    }

    private final Socket socket;
    private final DataInputStream in;
    private final String clientId;
    private int nextCorrelationId;

    public WireClient(Broker broker) {
        this(broker.sockets(), broker.address(), "wire-client", Duration.ofMinutes(2));
    }

    /** A read that waits longer than {@code timeout} throws {@link UncheckedIOException}. */
    public WireClient(InetSocketAddress address, String clientId, Duration timeout) {
        this(SocketFactory.getDefault(), address, clientId, timeout);
    }

    WireClient(SocketFactory sockets, InetSocketAddress address, String clientId, Duration timeout) {
        this.clientId = clientId;
        try {
            socket = sockets.createSocket();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) timeout.toMillis());
            socket.connect(address, (int) timeout.toMillis());
            in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        } catch (IOException e) {
            close();
            throw new UncheckedIOException(e);
        }
    }

    /** A whole request frame, with its size prefix. */
    public static byte[] frame(ApiMessage request, int version, int correlationId, String clientId) {
        short headerVersion = ApiKeys.forId(request.apiKey()).requestHeaderVersion((short) version);
        var header = new RequestHeaderData()
                .setRequestApiKey(request.apiKey())
                .setRequestApiVersion((short) version)
                .setCorrelationId(correlationId)
                .setClientId(clientId);
        var cache = new ObjectSerializationCache();
        int sizeBytes = header.size(cache, headerVersion) + request.size(cache, (short) version);
        ByteBuffer frame = ByteBuffer.wrap(new byte[Integer.BYTES + sizeBytes]).putInt(sizeBytes);
        var out = new ByteBufferAccessor(frame);
        header.write(out, cache, headerVersion);
        request.write(out, cache, (short) version);
        return frame.array();
    }

    /** Sends a request and reads its reply. */
    public <T extends ApiMessage> T call(ApiMessage request, int version, Class<T> replyType) {
        return replyType.cast(call(request, version));
    }

    /** Sends a request and reads its reply. */
    public ApiMessage call(ApiMessage request, int version) {
        return receive(send(request, version));
    }

    /** Sends a request without waiting for a reply. */
    public Sent send(ApiMessage request, int version) {
        var sent = new Sent(ApiKeys.forId(request.apiKey()), (short) version, nextCorrelationId++);
        sendRaw(frame(request, version, sent.correlationId(), clientId));
        return sent;
    }

    /** Writes these bytes and nothing else; not even a size prefix. */
    public void sendRaw(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (SocketException e) {
            throw new ClosedException(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Tells the broker that no more bytes will come, and keeps reading. */
    public void finishSending() {
        try {
            socket.shutdownOutput();
        } catch (IOException e) {
            throw new ClosedException(e);
        }
    }

    /** Reads the next reply, which must answer {@code sent} and hold no stray bytes. */
    public ApiMessage receive(Sent sent) {
        var frame = new ByteBufferAccessor(receiveFrame());
        var header = new ResponseHeaderData(frame, sent.api().responseHeaderVersion(sent.version()));
        if (header.correlationId() != sent.correlationId()) {
            throw new IllegalStateException("Got the reply to " + header.correlationId() + " in place of " + sent);
        }
        ApiMessage reply = sent.api().messageType.newResponse();
        reply.read(frame, sent.version());
        if (frame.remaining() > 0) {
            throw new IllegalStateException(frame.remaining() + " stray bytes follow the reply to " + sent);
        }
        return reply;
    }

    /** Like {@link #receive}, but empty if the broker closed the connection instead. */
    public Optional<ApiMessage> receiveUnlessClosed(Sent sent) {
        try {
            return Optional.of(receive(sent));
        } catch (ClosedException e) {
            return Optional.empty();
        }
    }

    /** Reads the next reply as bytes, from its header on. */
    public ByteBuffer receiveFrame() {
        try {
            int sizeBytes = in.readInt();
            if (sizeBytes < 0 || sizeBytes > MAX_REPLY_BYTES) {
                throw new IllegalStateException("A reply claims a size of " + sizeBytes + " bytes");
            }
            byte[] frame = new byte[sizeBytes];
            in.readFully(frame);
            return ByteBuffer.wrap(frame);
        } catch (EOFException | SocketException e) {
            throw new ClosedException(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the broker's next move: true if it closes the connection, false if it sends bytes, which stay unread. */
    public boolean awaitClosed() {
        try {
            in.mark(1);
            boolean closed = in.read() < 0;
            in.reset();
            return closed;
        } catch (SocketException reset) {
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
