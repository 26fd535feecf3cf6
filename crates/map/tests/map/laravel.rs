use crate::project::{app, map_apps};

#[test]
fn groups_resources_and_loaded_files_take_their_prefixes() {
    map_apps(&[app("", "acme/choir", "laravel")], r#"
--- bootstrap/app.php
<?php
return Application::configure()->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php', apiPrefix: 'api/v2')->create();
--- app/Providers/RouteServiceProvider.php
<?php
namespace App\Providers;
use Illuminate\Support\Facades\Route;
class RouteServiceProvider extends ServiceProvider {
    public function boot() {
        $this->routes(function () { Route::prefix('admin')->group(base_path('routes/admin.php')); });
    }
}
--- routes/admin.php
<?php
Route::match(['get', 'post'], "rota", 'RotaController@edit');
--- routes/api.php
<?php
use App\Http\Controllers\SongController as Songs;
Route::apiResource('song-books.songs', Songs::class)->except(['index', 'update', 'store']);
Route::resource('voices', VoiceController::class)->only('create');
--- routes/web.php
<?php
Route::group(['prefix' => 'me'], function () { require __DIR__ . '/account.php'; });
Cache::get('/not-a-route');
--- routes/account.php
<?php
Route::controller(SeatController::class)->group(fn () => Route::put('/seat', 'move')->name('seat'));
"#)
    .routes("GET /admin/rota, POST /admin/rota, GET /api/v2/voices/create, PUT /me/seat
        GET /api/v2/song-books/{song_book}/songs/{song}, DELETE /api/v2/song-books/{song_book}/songs/{song}")
    .handlers("RotaController@edit, RotaController@edit, VoiceController@create, SeatController@move
        SongController@show, SongController@destroy");
}

#[test]
fn classes_inherit_through_namespaces_and_aliases() {
    map_apps(
        &[],
        r#"
--- app/Models/Base.php
<?php
namespace App\Models;
use Illuminate\Database\Eloquent\{Builder, Model as Eloquent};
abstract class Base extends Eloquent {}
--- app/Models/Hymn.php
<?php
namespace App\Models;
class Hymn extends Base {}
class Singer extends \Illuminate\Foundation\Auth\User {}
class Sketch extends Model {}
--- app/Http/Controllers/HymnController.php
<?php
namespace App\Http\Controllers;
final class HymnController {}
"#,
    )
    .models("eloquent Hymn, eloquent Singer")
    .controllers("HymnController");
}
