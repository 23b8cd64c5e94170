package dev.headrace.server.api.logins;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.login.Session;
import dev.headrace.server.login.Sessions;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** Chooses the mechanism of a login. librdkafka will not log in to a broker that lacks version 0. */
public record SaslHandshakeHandler(Sessions sessions)
        implements Handler<SaslHandshakeRequestData, SaslHandshakeResponseData> {
    private static final Api<SaslHandshakeRequestData> API =
            Api.of(ApiKeys.SASL_HANDSHAKE, SaslHandshakeRequestData.class, 0, 1, Permission.ANYONE);

    @Override
    public Api<SaslHandshakeRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<SaslHandshakeResponseData> handle(SaslHandshakeRequestData request, Call call) {
        Session session = sessions.of(call);
        Errors error = session == null
                ? Errors.ILLEGAL_SASL_STATE
                : session.handshake(request.mechanism(), call.version() == 0);
        var reply = new SaslHandshakeResponseData().setErrorCode(error.code());
        return completedFuture(error == Errors.ILLEGAL_SASL_STATE ? reply : reply.setMechanisms(sessions.mechanisms()));
    }
}
