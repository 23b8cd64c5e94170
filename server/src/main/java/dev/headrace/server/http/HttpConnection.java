package dev.headrace.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.headrace.server.api.Caller;
import dev.headrace.server.network.ConnectionErrors;
import dev.headrace.server.network.Lobby;
import dev.headrace.server.network.Origin;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One HTTP/1.1 connection, owned by its event loop. It answers one request at a time, in order, and reads no more
 * until the socket has taken the reply, so a client that does not read holds one reply at most.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close or shutdown leaves nothing to do.
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {
    /** Beyond these the reply is 414, 431, 413 and 429, and the connection is closed. */
    static final int MAX_LINE_BYTES = 8 * 1024;

    static final int MAX_HEADER_BYTES = 32 * 1024;
    static final int MAX_BODY_BYTES = 1024 * 1024;
    static final int MAX_PIPELINED = 128;

    /** The decoder keeps a buffer for the longest line that it has seen, so a longer one ends the connection. */
    static final int MAX_KEPT_LINE_BYTES = 4 * 1024;

    /** The time for a whole request and its reply, idle time included; then the connection is closed. */
    static final long EXCHANGE_TIMEOUT_MS = 120_000;

    /** Closing with input unread resets the connection, which can destroy the last reply, so input is drained first. */
    static final long LINGER_MS = 2_000;

    private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);

    private record Exchange(
            Supplier<CompletableFuture<Reply>> answer, int bodyBytes, boolean headersOnly, boolean keepAlive) {}

    private final Reception reception;
    private final Caller caller;
    private final Bodies bodies;
    private final ArrayDeque<Exchange> waiting = new ArrayDeque<>();
    private @Nullable HttpRequest arriving;
    private long bodyBytes;
    private boolean answering;
    private boolean sawLastRequest;
    private @Nullable Future<?> deadline;

    private HttpConnection(Reception reception, Caller caller, Bodies bodies) {
        this.caller = caller;
        this.bodies = bodies;
        this.reception = reception;
    }

    static void install(ChannelPipeline pipeline, Reception reception, Bodies bodies, Lobby halfSent) {
        pipeline.addLast(
                new RequestDecoder(halfSent),
                new HttpResponseEncoder(),
                new HttpConnection(reception, Origin.caller(pipeline.channel()), bodies));
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        closeAfter(context, EXCHANGE_TIMEOUT_MS);
        context.channel().config().setAutoRead(true);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        waiting.clear();
        bodies.releaseAll();
        cancelDeadline();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
        if (sawLastRequest) {
            return;
        }
        if (message instanceof HttpRequest request) {
            arriving = request;
            bodyBytes = 0;
        }
        HttpRequest request = arriving;
        if (request == null) {
            return;
        }
        if (message instanceof HttpContent content) {
            bodyBytes += content.content().readableBytes();
        }
        Reply refusal = refusal(request, message);
        if (refusal != null) {
            refuse(context, request, refusal);
        } else if (message instanceof HttpContent content && !bodies.add(content.content())) {
            refuse(
                    context,
                    request,
                    Reply.problem(
                            HttpResponseStatus.TOO_MANY_REQUESTS,
                            "This node holds " + Bodies.MAX_HELD_BYTES + " bytes of other requests. Try again later."));
        } else if (message instanceof LastHttpContent last) {
            var received = new Received(request, bodies.take(), caller);
            enqueue(
                    context,
                    request,
                    () -> reception.answer(received),
                    received.body().length,
                    HttpUtil.isKeepAlive(request) && !hasLongLine(request, last));
        } else if (message instanceof HttpRequest && HttpUtil.is100ContinueExpected(request) && !answering) {
            // Behind an earlier request it would be out of order, and a client goes ahead unasked after a while.
            context.writeAndFlush(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
        }
    }

    private static boolean hasLongLine(HttpRequest request, LastHttpContent last) {
        return request.uri().length() > MAX_KEPT_LINE_BYTES
                || hasLongLine(request.headers())
                || hasLongLine(last.trailingHeaders());
    }

    private static boolean hasLongLine(HttpHeaders headers) {
        return headers.entries().stream()
                .anyMatch(each -> each.getKey().length() + each.getValue().length() > MAX_KEPT_LINE_BYTES);
    }

    private void refuse(ChannelHandlerContext context, HttpRequest request, Reply refusal) {
        enqueue(context, request, () -> completedFuture(refusal), bodies.take().length, false);
    }

    private @Nullable Reply refusal(HttpRequest request, HttpObject message) {
        Throwable malformed = message.decoderResult().cause();
        if (malformed instanceof TooLongHttpLineException) {
            return tooLarge(HttpResponseStatus.REQUEST_URI_TOO_LONG, "request line", MAX_LINE_BYTES);
        }
        if (malformed instanceof TooLongHttpHeaderException) {
            return Reply.problem(
                    HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
                    "Send at most " + RequestDecoder.MAX_HEADERS + " headers, within " + MAX_HEADER_BYTES + " bytes.");
        }
        if (malformed != null) {
            return Reply.problem(HttpResponseStatus.BAD_REQUEST, "The request is malformed. Send plain HTTP/1.1.");
        }
        if (request.protocolVersion().majorVersion() != 1) {
            return Reply.problem(HttpResponseStatus.HTTP_VERSION_NOT_SUPPORTED, "Send HTTP/1.1.");
        }
        if (Math.max(bodyBytes, HttpUtil.getContentLength(request, 0L)) > MAX_BODY_BYTES) {
            return tooLarge(HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, "body", MAX_BODY_BYTES);
        }
        if (message instanceof HttpRequest && waiting.size() >= MAX_PIPELINED) {
            return Reply.problem(
                    HttpResponseStatus.TOO_MANY_REQUESTS,
                    "Send at most " + MAX_PIPELINED + " requests before reading their replies.");
        }
        return null;
    }

    private static Reply tooLarge(HttpResponseStatus status, String part, int limitBytes) {
        return Reply.problem(status, "Keep the " + part + " within " + limitBytes + " bytes.");
    }

    private void enqueue(
            ChannelHandlerContext context,
            HttpRequest request,
            Supplier<CompletableFuture<Reply>> answer,
            int sizeBytes,
            boolean keepAlive) {
        arriving = null;
        sawLastRequest = !keepAlive;
        waiting.add(new Exchange(answer, sizeBytes, request.method().equals(HttpMethod.HEAD), keepAlive));
        if (!answering) {
            answerNext(context);
        }
    }

    private void answerNext(ChannelHandlerContext context) {
        Exchange exchange = waiting.poll();
        answering = exchange != null;
        context.channel().config().setAutoRead(!answering);
        if (exchange != null) {
            exchange.answer().get().thenAccept(reply -> {
                if (context.executor().inEventLoop()) {
                    send(context, exchange, reply);
                } else {
                    context.executor().execute(() -> send(context, exchange, reply));
                }
            });
        }
    }

    private void send(ChannelHandlerContext context, Exchange exchange, Reply reply) {
        bodies.release(exchange.bodyBytes());
        FullHttpResponse response = reply.toResponse(exchange.headersOnly());
        // Said both ways, because an HTTP/1.0 client assumes the opposite default.
        response.headers().set(HttpHeaderNames.CONNECTION, exchange.keepAlive() ? "keep-alive" : "close");
        context.writeAndFlush(response).addListener(written -> {
            if (!written.isSuccess()) {
                context.close();
            } else if (exchange.keepAlive()) {
                closeAfter(context, EXCHANGE_TIMEOUT_MS);
                answerNext(context);
            } else {
                finish(context);
            }
        });
    }

    private void finish(ChannelHandlerContext context) {
        if (context.channel() instanceof DuplexChannel socket) {
            SslHandler tls = context.pipeline().get(SslHandler.class);
            if (tls == null) {
                socket.shutdownOutput();
            } else {
                tls.closeOutbound().addListener(sent -> socket.shutdownOutput());
            }
            socket.config().setAutoRead(true);
            closeAfter(context, LINGER_MS);
        } else {
            context.close();
        }
    }

    private void closeAfter(ChannelHandlerContext context, long delayMs) {
        cancelDeadline();
        if (context.channel().isOpen()) {
            deadline = context.executor().schedule(() -> context.close(), delayMs, MILLISECONDS);
        }
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            ConnectionErrors.trace("HTTP", context.channel().remoteAddress(), cause);
        } else {
            LOG.warn("Closing the HTTP connection from {}", context.channel().remoteAddress(), cause);
        }
        context.close();
    }
}
