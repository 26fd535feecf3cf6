use crate::project::map;

#[test]
fn resources_nest_with_members_concerns_and_shallow_paths() {
    map(r#"
--- config/routes.rb
Rails.application.routes.draw do
  concern :likeable do
    resource :like, only: %i[create destroy]
  end
  resources :galleries, except: [:new, :edit, :update, :destroy], param: :slug do
    member { post :open }
    get :search, on: :collection
    resources :prints, only: %w[index show], shallow: true, concerns: :likeable
  end
end
"#)
    .routes(
        "GET /galleries, POST /galleries, GET /galleries/:slug, POST /galleries/:slug/open
        GET /galleries/search, GET /galleries/:gallery_slug/prints, GET /prints/:id
        POST /prints/:print_id/like, DELETE /prints/:print_id/like",
    );
}

#[test]
fn scopes_reach_drawn_files_and_engines() {
    map(r##"
--- config/application.rb
config.api_only = true
--- config/routes.rb
Rails.application.routes.draw do
  namespace :api, defaults: { format: :json } do
    scope "v1", module: :one do
      draw :frames
    end
  end
  mount Shop::Engine => "/shop"
  match "ping" => "status#ping", via: [:get, :head]
  %w[terms help].each { |page| get "/#{page}", to: "pages##{page}" } unless Rails.env.test?
end
--- config/routes/frames.rb
resource :frame, except: %i[update destroy create]
--- engines/shop/config/routes.rb
Shop::Engine.routes.draw { root to: "tills#index" }
"##)
    .routes("GET /api/v1/frame, GET /shop, GET /ping, HEAD /ping, GET /terms, GET /help")
    .handlers(
        "api/one/frames#show, tills#index, status#ping, status#ping, pages#terms, pages#help",
    );
}

#[test]
fn classes_inherit_through_modules() {
    map(r#"
--- app/models/records.rb
class ApplicationRecord < ActiveRecord::Base
  self.abstract_class = true
end
module Art
  class Work < ApplicationRecord; end
end
--- app/models/art/etching.rb
module Art
  class Etching < Work; end
  class Missing < StandardError; end
end
--- app/controllers/works_controller.rb
class Admin::WorksController < ActionController::API; end
"#)
    .models("activerecord Art::Work, activerecord Art::Etching")
    .controllers("Admin::WorksController");
}
