//! The tests' own way to the API server. kubectl would take too long to poll with.

use std::path::Path;

use kube::config::Kubeconfig;
use serde_json::Value;

pub struct Api {
    client: kube::Client,
    runtime: tokio::runtime::Runtime,
}

impl Api {
    pub fn new(kubeconfig: &Path) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut config = kube::Config::try_from(Kubeconfig::read_from(kubeconfig).unwrap()).unwrap();
        config.proxy_url = None;
        config.read_timeout = Some(std::time::Duration::from_secs(30));
        Self { client: runtime.block_on(async { config.try_into().unwrap() }), runtime }
    }

    pub fn call(&self, method: &str, path: &str, body: &Value) -> Result<Value, Box<kube::Error>> {
        let kind = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let request = http::Request::builder().method(method).uri(path).header("Content-Type", kind);
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        Ok(self.runtime.block_on(self.client.request(request.body(body).unwrap()))?)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, &Value::Null).unwrap()
    }

    #[track_caller]
    pub fn items(&self, path: &str) -> Vec<Value> {
        serde_json::from_value(self.get(path)["items"].take()).unwrap()
    }

    #[track_caller]
    pub fn names(&self, path: &str) -> Vec<String> {
        self.items(path).iter().map(|item| name_of(item).into()).collect()
    }

    #[track_caller]
    pub fn create(&self, path: &str, object: &Value) -> Value {
        self.call("POST", path, object).unwrap()
    }

    #[track_caller]
    pub fn patch(&self, path: &str, patch: &Value) {
        self.call("PATCH", path, patch).unwrap();
    }

    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.call("DELETE", path, &Value::Null).unwrap();
    }
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}
