package dev.headrace.server.network;

import dev.headrace.protocol.Text;
import dev.headrace.server.listeners.ListenerTls;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.Locale;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Lets through only what has come over TLS, from a client whose certificate, if any, has a name. TLS is set up once
 * the first bytes are a handshake, so a connection that says nothing costs no more than on a plain port. The
 * connection's event loop owns it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
final class TlsDoor extends ChannelInboundHandlerAdapter {
    static final long HANDSHAKE_TIMEOUT_MS = 10_000;

    private enum State {
        SILENT,
        SHAKING_HANDS,
        OPEN,
        SHUT
    }

    private final ListenerTls tls;
    private final HandshakeTurns turns;
    private final Complaints complaints;
    private State state = State.SILENT;
    private @Nullable SslHandler handler;

    TlsDoor(ListenerTls tls, HandshakeTurns turns, Complaints complaints) {
        this.turns = turns;
        this.tls = tls;
        this.complaints = complaints;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        var bytes = (ByteBuf) message;
        if (state == State.OPEN) {
            context.fireChannelRead(bytes);
        } else if (state != State.SILENT) {
            bytes.release();
        } else if (TurnAway.isTls(bytes)) {
            state = State.SHAKING_HANDS;
            beginHandshake(context, bytes);
        } else {
            state = State.SHUT;
            refusePlaintext(context, bytes);
            bytes.release();
        }
    }

    private void beginHandshake(ChannelHandlerContext context, ByteBuf hello) {
        try {
            handler = tls.newHandler(context.alloc());
            handler.setHandshakeTimeoutMillis(HANDSHAKE_TIMEOUT_MS);
            // The default would keep a buffer for each piece of a hello that comes a byte at a time.
            handler.setCumulator(SslHandler.MERGE_CUMULATOR);
            context.pipeline()
                    .addFirst(handler)
                    .addFirst(turns.until(handler.handshakeFuture()::isDone))
                    .fireChannelRead(hello.retain());
        } finally {
            hello.release();
        }
    }

    private void refusePlaintext(ChannelHandlerContext context, ByteBuf first) {
        if (WrongPort.isPeerGreeting(first)) {
            context.writeAndFlush(WrongPort.answer()).addListener(ChannelFutureListener.CLOSE);
        } else if (TurnAway.isHttp(first)) {
            context.pipeline().addFirst(TurnAway.withProblem("TLS_REQUIRED", "This port speaks TLS. Use https://."));
        } else {
            // No answer: Kafka's clients would take a TLS alert for the size of a reply, and allocate 352 MB for it.
            complain(context, "it speaks plaintext to a TLS port; set its security.protocol to SSL or SASL_SSL");
            context.close();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (!(event instanceof SslHandshakeCompletionEvent handshake)) {
            context.fireUserEventTriggered(event);
        } else if (state == State.SHAKING_HANDS && handshake.isSuccess()) {
            identify(context);
        } else if (state == State.SHAKING_HANDS) {
            state = State.SHUT;
            if (handshake.cause() instanceof SSLException failure) {
                complain(context, explain(failure));
            }
        }
    }

    private void identify(ChannelHandlerContext context) {
        try {
            var session = Objects.requireNonNull(handler).engine().getSession();
            context.channel().attr(Origin.CERTIFIED).set(tls.principalOf(session));
            state = State.OPEN;
        } catch (SSLException e) {
            state = State.SHUT;
            complain(context, String.valueOf(e.getMessage()));
            context.close();
        }
    }

    /** The handlers behind take an IOException for a broken connection, and anything else for a bug. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.fireExceptionCaught(
                cause instanceof DecoderException && cause.getCause() instanceof SSLException failure
                        ? failure
                        : cause);
    }

    private void complain(ChannelHandlerContext context, String reason) {
        complaints.about(context.channel().remoteAddress(), Text.escape(reason));
    }

    /** The JDK and BoringSSL each have their own words, and tell most causes apart by nothing else. */
    private static String explain(SSLException failure) {
        if (failure instanceof SslHandshakeTimeoutException) {
            return "it did not finish the TLS handshake within " + HANDSHAKE_TIMEOUT_MS + " ms";
        }
        boolean untrusted = false;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateExpiredException) {
                return "its certificate has expired; renew it";
            }
            if (cause instanceof CertificateNotYetValidException) {
                return "its certificate is not valid yet; compare the clocks";
            }
            untrusted |= cause instanceof CertPathBuilderException || cause instanceof CertPathValidatorException;
        }
        if (untrusted) {
            return "its certificate is from no authority in ssl.truststore.location";
        }
        String words = String.valueOf(failure.getMessage());
        String plain = words.toLowerCase(Locale.ROOT).replace('_', ' ');
        if (plain.contains("did not return a certificate") || plain.contains("empty client certificate")) {
            return "it showed no certificate from an authority in ssl.truststore.location, and ssl.client.auth"
                    + " requires one";
        }
        if (plain.contains("alert") && (plain.contains("certificate") || plain.contains("unknown ca"))) {
            return "it does not accept this node's certificate; check that it trusts the issuer, and that the"
                    + " certificate is valid and has the name that it connects to";
        }
        // In TLS 1.3, OpenSSL does not encrypt the alert with which it refuses a certificate.
        if (plain.contains("bad packet length") || plain.contains("aead cipher fragment (2)")) {
            return "it broke off the TLS handshake, most likely because it does not accept this node's certificate";
        }
        return "the TLS handshake failed: " + words;
    }
}
