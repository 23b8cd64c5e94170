package dev.headrace.server.api.logins;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.login.Session;
import dev.headrace.server.login.Sessions;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** Carries one message of a login, and its answer. */
public record SaslAuthenticateHandler(Sessions sessions)
        implements Handler<SaslAuthenticateRequestData, SaslAuthenticateResponseData> {
    private static final Api<SaslAuthenticateRequestData> API =
            Api.of(ApiKeys.SASL_AUTHENTICATE, SaslAuthenticateRequestData.class, 0, 2, Permission.ANYONE);

    @Override
    public Api<SaslAuthenticateRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<SaslAuthenticateResponseData> handle(SaslAuthenticateRequestData request, Call call) {
        Session session = sessions.of(call);
        return session == null
                ? completedFuture(new SaslAuthenticateResponseData().setErrorCode(Errors.ILLEGAL_SASL_STATE.code()))
                : session.authenticate(request.authBytes());
    }
}
