//! The HTTP routes, and who may use them.

use std::collections::HashMap;
use std::future::ready;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpListener;

use crate::rpc::{self, Unreadable};
use crate::{MAX_MESSAGE_BYTES, Shared, hops, viewer};

/// The viewer runs its own scripts alone, talks only to this server, and sits in nobody's frame.
const CONTENT_POLICY: &str =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";

pub async fn serve(listener: TcpListener, shared: Arc<Shared>) -> Result<()> {
    let private = Router::new().route("/rpc", get(websocket)).route("/solve", post(hops::solve));
    let routes = private
        .route_layer(from_fn_with_state(shared.clone(), require_token))
        .merge(hops::descriptions())
        .merge(viewer::assets())
        .route("/protocol.schema.json", get(async || axum::Json(rpc::json_schema())))
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .layer(from_fn_with_state(shared.clone(), require_local))
        .with_state(shared);
    // Small messages must not wait to be joined with later ones.
    Ok(axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), routes).await?)
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// A web page from elsewhere can reach this port too, also by pointing its own name at it.
async fn require_local(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let is_own = |host: &str| {
        ["127.0.0.1", "localhost"].iter().any(|name| host.eq_ignore_ascii_case(&format!("{name}:{}", shared.port)))
    };
    let headers = request.headers();
    let own_origin = text(headers, "origin").is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_own));
    if !text(headers, "host").is_some_and(is_own) || !own_origin {
        return hops::refusal(
            StatusCode::FORBIDDEN,
            "this server answers only as 127.0.0.1 or localhost, and only to its own pages",
        );
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(CONTENT_POLICY));
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// Hops has a header of its own, and a browser can put no header on a WebSocket.
async fn require_token(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<HashMap<String, String>>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let bearer = text(headers, "authorization").and_then(|value| value.strip_prefix("Bearer "));
    let given = [bearer, text(headers, "rhinocomputekey"), query.get("token").map(String::as_str)];
    if given.into_iter().flatten().any(|token| shared.token.accepts(token)) {
        return next.run(request).await;
    }
    let advice = "the token is missing or wrong: `fanlight serve` names its file; in Hops, paste it as the API key in the preferences";
    hops::refusal(StatusCode::UNAUTHORIZED, advice)
}

async fn websocket(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> impl IntoResponse {
    upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(async |socket| {
        let (replies, messages) = socket.split();
        let messages = messages.filter_map(|message| {
            ready(match message {
                Ok(Message::Text(text)) => Some(Ok(text.as_str().to_owned())),
                Ok(Message::Binary(_)) => Some(Err(Unreadable("messages must be text".into()))),
                Ok(_) => None,
                Err(error) => Some(Err(Unreadable(error.to_string()))),
            })
        });
        let replies = replies.sink_map_err(drop).with(|text: String| ready(Ok(Message::text(text))));
        rpc::converse(messages, replies, shared).await;
    })
}
