package dev.headrace.server.api.admin;

import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.UserAdmin;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData.AlterUserScramCredentialsResult;
import org.apache.kafka.common.protocol.ApiKeys;

/**
 * Sets and deletes credentials. Kafka refuses two changes to one user in a request; here they are made together, so
 * that a new password replaces the old for both mechanisms or for neither.
 */
record AlterUserScramCredentialsHandler(UserAdmin users, Audit audit)
        implements Handler<AlterUserScramCredentialsRequestData, AlterUserScramCredentialsResponseData> {
    private static final Api<AlterUserScramCredentialsRequestData> API = Api.of(
                    ApiKeys.ALTER_USER_SCRAM_CREDENTIALS,
                    AlterUserScramCredentialsRequestData.class,
                    0,
                    0,
                    Permission.onCluster(AclOperation.ALTER))
            .auditedAs(UserAdmin.SET, UserAdmin.DELETE);

    private record Changes(String name, List<UserAdmin.Upsertion> set, List<Byte> removed) {
        Changes(String name) {
            this(name, new ArrayList<>(), new ArrayList<>());
        }
    }

    @Override
    public Api<AlterUserScramCredentialsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<AlterUserScramCredentialsResponseData> handle(
            AlterUserScramCredentialsRequestData request, Call call) {
        Map<String, Changes> byUser = new LinkedHashMap<>();
        for (var deletion : request.deletions()) {
            byUser.computeIfAbsent(deletion.name(), Changes::new).removed().add(deletion.mechanism());
        }
        for (var given : request.upsertions()) {
            byUser.computeIfAbsent(given.name(), Changes::new)
                    .set()
                    .add(new UserAdmin.Upsertion(
                            given.mechanism(),
                            given.iterations(),
                            new Secret(given.salt()),
                            new Secret(given.saltedPassword())));
        }
        Auditor by = audit.as(call.actor(), false);
        return RequestItems.each(byUser.values(), changes -> alter(changes, by))
                .thenApply(results -> new AlterUserScramCredentialsResponseData().setResults(results));
    }

    private CompletableFuture<AlterUserScramCredentialsResult> alter(Changes changes, Auditor by) {
        return users.alter(changes.name(), changes.set(), changes.removed(), by)
                .thenApply(outcome -> new AlterUserScramCredentialsResult()
                        .setUser(changes.name())
                        .setErrorCode(outcome.error().code())
                        .setErrorMessage(outcome.message()));
    }
}
